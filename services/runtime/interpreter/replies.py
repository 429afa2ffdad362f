"""Everything that the interpreter says."""

from services.runtime.interpreter.wishes import Reply

_EXAMPLE = "“Remind me to water the plants on Friday”"

GREETING = Reply(f"Hello! Tell me what to remember, for example {_EXAMPLE}.")
THANKS = Reply("You're welcome!")
FAREWELL = Reply("Bye for now!")
HELP = Reply(f"I turn what you write into a todo, which you then approve. Try {_EXAMPLE}, or see /help.")
CHAT = Reply(f"I'm not much of a talker, but I'm good with todos. Try {_EXAMPLE}.")
NOT_UNDERSTOOD = Reply(f"I didn't get that. I'm the built-in interpreter and know simple English, such as {_EXAMPLE}.")
NOTED = Reply("All right. Tell me when there is something to remember.")
USE_THE_BUTTON = Reply("Words don't confirm a todo. If the preview is right, tap its first button.")
HOW_TO_DROP = Reply("Send /discard to drop the draft, or /cancel to withdraw its preview and keep the draft.")
NOTHING_TO_DROP = Reply("All right. No draft is open, so there is nothing to /cancel or /discard.")
NOTHING_TO_CHANGE = Reply(f"No draft is open to change. For a new todo, try {_EXAMPLE}.")
WHAT_CHANGE = Reply("What should change? Say, for example, “make it Friday” or “call it Water the plants”.")
WHICH_DATE = Reply("I still need a day, such as “Friday” or “12 March”. Send /discard to drop the draft.")
WHICH_DESCRIPTION = Reply("I still need to know what the todo should say. Send /discard to drop the draft.")
WHICH_FIRST = Reply("One proposal makes one todo. Which comes first? Say “the first”, or a word from it.")
WHAT_ABOUT_EXCERPT = Reply("What should I do with that? Say, for example, “remind me about this tomorrow”.")
CANNOT_LIST = Reply("I can't list your todos here. I can only add new ones.")
CANNOT_ALTER = Reply("I can't complete, change or delete a saved todo. I can only add new ones.")
NO_TODOS = Reply("Todos aren't available to you right now, and they are all that I can do. An admin can turn them on.")
