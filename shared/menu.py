"""The commands that a person can type, as `/help` and Telegram's menu list them."""

MENU = {
    "help": "What you can ask for",
    "list": "Your open todos",
    "done": "Complete a todo, by its number or words",
    "digest": "Show or change the time of your daily digest",
    "calendar": "Get a private feed for your calendar app",
    "cancel": "Withdraw the latest preview, and keep its draft",
    "discard": "Throw the latest draft away",
    "new": "Start a new conversation",
    "sessions": "List your conversations",
    "continue": "Go back to an earlier conversation",
    "timezone": "Show or change your time zone",
    "web": "Get a link to the web chat",
}
