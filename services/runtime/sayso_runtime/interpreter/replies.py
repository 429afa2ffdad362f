"""Everything that the interpreter says. A reply never holds the person's words.

Each name is stored with the conversation and must stay. Each text may be reworded freely.
"""

from dataclasses import replace

from sayso.manifest import Manifest
from sayso_runtime.turns.events import FixedReply

_EXAMPLE = "“Remind me to water the plants on Friday”"

GREETING = FixedReply("greeting", f"Hello! Tell me what to remember, for example {_EXAMPLE}.")
THANKS = FixedReply("thanks", "You're welcome!")
FAREWELL = FixedReply("farewell", "Bye for now!")
HELP = FixedReply("help", f"I turn what you write into a todo, which you then approve. Try {_EXAMPLE}, or see /help.")
CHAT = FixedReply("chat", f"I can't help with that. I keep todos, reminders and lists: try {_EXAMPLE}, or see /help.")
NOT_READY = FixedReply(
    "not_ready", f"I can't understand that yet, as my English has not loaded. Until it has, write like {_EXAMPLE}."
)
NOT_UNDERSTOOD = FixedReply(
    "not_understood", f"I didn't get that. I'm the built-in interpreter and know simple English, such as {_EXAMPLE}."
)
NOTED = FixedReply("noted", "All right. Tell me when there is something to remember.")
USE_THE_BUTTON = FixedReply(
    "use_the_button", "Words don't confirm anything. If the preview is right, tap its first button."
)
NOTHING_TO_DROP = FixedReply(
    "nothing_to_drop", "All right. I have left everything as it was. To remove a saved todo, say “delete 3”."
)
NOTHING_TO_RETRY = FixedReply("nothing_to_retry", "Please tell me again what you would like, in one message.")
WHAT_CHANGE = FixedReply(
    "what_change", "What should change? Say, for example, “make it Friday” or “call it Water the plants”."
)
HELD_BACK = FixedReply(
    "held_back", "That request is being held back. Tap Try again under it later, or say “never mind”."
)
WHICH_DATE = FixedReply("which_date", "I still need a day, such as “Friday” or “12 March”. Or say “never mind”.")
WHICH_TIME = FixedReply("which_time", "I still need a time, such as “9am” or “17:30”. Or say “never mind”.")
WHICH_REPEAT = FixedReply("which_repeat", "How often? Say, for example, “every Monday” or “once”. Or say “never mind”.")
WHICH_TODO = FixedReply("which_todo", "I still need the todo's number or a few of its words. Or say “never mind”.")
WHICH_DAYS = FixedReply(
    "which_days", "For which days? Ask, for example, “what's due this week?” or “what's on 12 March?”."
)
KNOWN_REPEATS = "I know repeats such as “every Monday at 9” and “every 2 hours from 9 to 5”."
WHICH_DESCRIPTION = FixedReply(
    "which_description", "I still need to know what the todo should say. Or say “never mind”."
)
ANSWER_AGAIN = FixedReply("answer_again", "Please answer the question again, or say “never mind”.")
WHAT_ABOUT_EXCERPT = FixedReply(
    "what_about_excerpt", "What should I do with that? Say, for example, “remind me about this tomorrow”."
)
SAY_IT_WHOLE = FixedReply("say_it_whole", "To change that, tap Request changes and send the whole request again.")
WHICH_MEANING = FixedReply("which_meaning", "I'm not sure what you mean. Pick one, or say it in other words.")
ONE_AT_A_TIME = FixedReply("one_at_a_time", "Those are different jobs. Please send the first again, on its own.")
NO_TEAM = FixedReply("no_team", "Nobody else is here, or you may not work with them. An admin can change that.")
ONE_TODO = FixedReply("one_todo", "That draft holds one todo. Ask for them anew, and I will take each in turn.")
ONE_PERSON = FixedReply("one_person", "A request goes to one person. Please say it again for each of them.")
HOW_TO_SEE_INBOX = FixedReply(
    "how_to_see_inbox", "Send /inbox to see the open requests. Only their buttons accept, decline or withdraw them."
)
ON_YOUR_CLOCK, ON_THEIR_CLOCK = "I need the time on your clock.", "I need the time on their clock."
KEEPS_DAY = "A todo that you give away keeps its day. To give it another, move it first."
HOW_TO_UNDO = FixedReply("how_to_undo", "Tap Undo under the result. If it has none, say “delete” and the todo's name.")
HOW_TO_LEAVE = FixedReply(
    "how_to_leave", "An admin can disable your account. To remove your todos, say “delete everything”."
)
HOW_TO_SET_ZONE = FixedReply(
    "how_to_set_zone", "To change your time zone, send /timezone and a city, like: /timezone Tokyo"
)
HOW_TO_SET_DIGEST = FixedReply(
    "how_to_set_digest", "Send /digest 07:30 to move your digest, or /digest off to stop it."
)
HOW_TO_GET_CALENDAR = FixedReply("how_to_get_calendar", "Send /calendar to get a feed for your calendar app.")


def cannot_do(plugin: Manifest) -> FixedReply:
    return FixedReply("cannot_do", f"I can't do that with {plugin.display_name}. What I can do: {plugin.summary}")


def does_not_fit(fault: str | None) -> FixedReply:
    """Return ANSWER_AGAIN, led by what was wrong with the answer, such as "must be at most 30"."""
    return replace(ANSWER_AGAIN, text=f"That {fault or 'does not fit'}. {ANSWER_AGAIN.text}")
