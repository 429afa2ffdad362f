"""Everything that the interpreter says."""

from sayso_runtime.interpreter.wishes import FixedReply

_EXAMPLE = "“Remind me to water the plants on Friday”"

GREETING = FixedReply(f"Hello! Tell me what to remember, for example {_EXAMPLE}.")
THANKS = FixedReply("You're welcome!")
FAREWELL = FixedReply("Bye for now!")
HELP = FixedReply(f"I turn what you write into a todo, which you then approve. Try {_EXAMPLE}, or see /help.")
CHAT = FixedReply(f"I'm not much of a talker, but I'm good with todos. Try {_EXAMPLE}, or see /help.")
NOT_UNDERSTOOD = FixedReply(
    f"I didn't get that. I'm the built-in interpreter and know simple English, such as {_EXAMPLE}."
)
NOTED = FixedReply("All right. Tell me when there is something to remember.")
USE_THE_BUTTON = FixedReply("Words don't confirm anything. If the preview is right, tap its first button.")
NOTHING_TO_DROP = FixedReply("All right. I have left everything as it was. To remove a saved todo, say “delete 3”.")
NOTHING_TO_RETRY = FixedReply("Please tell me again what you would like, in one message.")
WHAT_CHANGE = FixedReply("What should change? Say, for example, “make it Friday” or “call it Water the plants”.")
HELD_BACK = FixedReply("That request is being held back. Tap Try again under it later, or say “never mind”.")
WHICH_DATE = FixedReply("I still need a day, such as “Friday” or “12 March”. Or say “never mind”.")
WHICH_TIME = FixedReply("I still need a time, such as “9am” or “17:30”. Or say “never mind”.")
WHICH_REPEAT = FixedReply("How often? Say, for example, “every Monday” or “once”. Or say “never mind”.")
WHICH_TODO = FixedReply("I still need the todo's number or a few of its words. Or say “never mind”.")
WHICH_DAYS = FixedReply("For which days? Ask, for example, “what's due this week?” or “what's on 12 March?”.")
WHICH_REPEATS = FixedReply(
    "How often, and at what time? I can repeat by days, weeks, months or years, at one time of day. "
    "Say it again like “Remind me to water the plants every Monday at 9”."
)
WHICH_DESCRIPTION = FixedReply("I still need to know what the todo should say. Or say “never mind”.")
ANSWER_AGAIN = FixedReply("Please answer the question again, or say “never mind”.")
WHICH_FIRST = FixedReply("One proposal makes one todo. Which comes first? Say “the first”, or a word from it.")
WHAT_ABOUT_EXCERPT = FixedReply("What should I do with that? Say, for example, “remind me about this tomorrow”.")
ONE_AT_A_TIME = FixedReply("I can do one thing to one todo at a time. Please send the first again, on its own.")
HOW_TO_ALTER = FixedReply("Say, for example, “done with 3”, “move 3 to Friday” or “delete 3”. /list shows the numbers.")
HOW_TO_SNOOZE = FixedReply("Tap Snooze under the reminder. To move it for good, say, for example, “move 3 to 5pm”.")
HOW_TO_SET_ZONE = FixedReply("To change your time zone, send /timezone and a city, like: /timezone Tokyo")
HOW_TO_SET_DIGEST = FixedReply("Send /digest 07:30 to move your digest, or /digest off to stop it.")
