"""Recognizes the messages that are not todos."""

import re

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.descriptions import LIST, TODOS
from sayso_runtime.interpreter.sentences import Sentence
from sayso_runtime.interpreter.wishes import ListWish
from sayso_runtime.interpreter.words import fold, one_of, starts_with_errand
from sayso_runtime.turns.events import FixedReply

_LONGEST = 80

# A message made only of these phrases gets the reply of the first kind that it holds.
_STOCK_PHRASES = {
    replies.NOTHING_TO_DROP: r"never ?mind|nvm|(?:cancel|discard|forget(?: about)?|scrap|scratch|drop|delete|skip)"
    r" (?:it|that|this|the (?:draft|proposal))|cancel|discard|stop|abort"
    r"|no thanks|no thank you|don'?t bother|(?:i )?don'?t (?:want|need) (?:it|that)",
    replies.NOTHING_TO_RETRY: r"(?:try |show (?:it )?)?again|retry",
    replies.HELP: r"help(?: me)?|what can you do|who are you|what are you|how does (?:this|it) work|what is this",
    replies.HOW_TO_SET_ZONE: r"(?:(?:set|change|switch|update|what(?:'?s| is)) )?(?:my |the )?time ?zone"
    r"(?: (?:to|is) [\w/+ ]{1,30})?",
    replies.HOW_TO_SET_DIGEST: r"(?:turn (?:off|on)|stop|disable|move|change|no more) (?:my |the )?(?:daily |morning )?"
    r"digests?(?: to [\w: ]{1,10})?|(?:turn )?(?:my |the )?digest (?:off|(?:back )?on)",
    replies.USE_THE_BUTTON: r"yes|yep|yeah|yup|y|sure|approved?(?: it)?|confirm(?:ed)?|do it|go ahead|save(?: it)?"
    r"|(?:looks|sounds) (?:good|right|great)|correct|that'?s (?:right|correct|fine)|lgtm|👍|✅",
    replies.THANKS: r"thanks?(?: you)?(?: (?:so|very) much| a lot)?(?: for (?:your|the) help| for that)?"
    r"|thx|ty|cheers|🙏",
    replies.FAREWELL: r"(?:good ?)?bye|good ?night|have a (?:good|nice|great) \w+"
    r"|(?:see|talk to) (?:you|ya)(?: (?:later|soon|tomorrow|(?:on )?\w+day))?",
    replies.GREETING: r"hi|hello|hey|hiya|yo|howdy|(?:good )?(?:morning|afternoon|evening)|what'?s up|👋"
    r"|how(?: are|'re) (?:you|things)(?: doing)?(?: today)?|how'?s it going",
    replies.WHAT_CHANGE: r"no|nope|nah|wrong|(?:that|it)(?:'s| is) (?:wrong|not right)|not quite"
    r"|wait|change (?:it|that)",
    replies.NOTED: r"ok(?:ay)?|k|fine|cool|great|nice|good|perfect|awesome|al+ ?right|got it|lol|(?:ha){2,}|hm+|wow"
    r"|oh|oops|sorry|please|there|sayso|bot|actually",
}
_STOCK_PHRASE = re.compile(rf"(?:{'|'.join(f'({phrases})' for phrases in _STOCK_PHRASES.values())})(?!\w)[ ,.!?:)]*")

_LISTING = re.compile(
    rf"(?:list|agenda|(?:my )?{TODOS}(?: list)?)$|(?:list|show|display|read|view|see|check|tell|give)(?: me)?(?: all)?"
    rf" (?:{LIST}|(?:my |the )?(?:open |overdue )?{TODOS}|everything)(?: list)?$"
    rf"|(?:what|which|do i|is there|are there|anything|how many)\b.{{0,60}}"
    rf"\b(?:{LIST}|{TODOS}|due|i have|need to do|planned)"
)
_ALTERING = re.compile(
    r"(?:delete|remove|cancel|clear|(?:complete|finish)(?! the task )|reopen|edit|change|move|mark|undo)(?: all)?"
    rf"(?: (?:my|the|that|this))? (?:\w+ )?{TODOS}\b(?: #?[0-9]+|$| (?:to|about|for|as))"
    rf"|(?:delete|remove|take|cross|tick|check)\b.{{1,80}} (?:from|off)(?: of)? {LIST}"
    rf"|mark .{{1,80}} (?:done|completed?|finished)$|(?:clear|empty|delete) {LIST}$"
    r"|(?:done|finished|completed)(?: with .*| #?[0-9]+)?$"
    r"|i(?:'ve| have)? (?:already )?(?:did|done|finished|completed)\b|undo$|(?:delete|complete) #?[0-9]+$"
)
_SUBJECT = one_of("i you we he she they it that this there")
_QUESTION = re.compile(
    r"(?:what|who|when|where|why|how|which)(?:'?s)?\b|(?:is|are|was|were|does|did) "
    rf"|(?:am|can|could|should|shall|would|will|may|has) {_SUBJECT}\b"
    r"|(?:do|have) (?:i|you|we|they)\b|(?:tell|show|give) me\b"
)
_REMARK = re.compile(rf"{_SUBJECT}(?:'\w+)? |(?:im|its|thats|happy|nice|lovely|good|what a) ")
_NOT_AHEAD = re.compile(r"\b(?:was|were|had)\b|^it(?:'s| is)(?: already| now| only)?$")
_STATE = re.compile(r"\b(?:is|are|was|were|am|feel|had)\b(?! due)|'(?:m|re)\b|(?:it|that)'s")


def stock_reply(text: str) -> FixedReply | None:
    """Return the reply to a message that holds nothing but greetings, thanks, yes, no and the like."""
    folded = " ".join(fold(text).split())
    if len(folded) > _LONGEST:
        return None
    kinds, position = [], 0
    while match := _STOCK_PHRASE.match(folded, position):
        kinds.append(match.lastindex or 0)
        position = match.end()
    if any(character.isalnum() for character in folded[position:]):
        return None
    return list(_STOCK_PHRASES)[min(kinds) - 1] if kinds else None


def refusal(sentence: Sentence) -> FixedReply | ListWish | None:
    """Return the list or reply for a sentence that is a question, or a request for anything but a new todo."""
    folded = fold(sentence.words)
    if _LISTING.match(folded) and not (sentence.requested and starts_with_errand(folded)):
        return ListWish()
    if sentence.requested:
        return None
    if _ALTERING.match(folded):
        return replies.HOW_TO_ALTER
    return replies.CHAT if _QUESTION.match(folded) else None


def is_remark(sentence: Sentence, *, looks_ahead: bool) -> bool:
    """Return whether the text only says how things are: "I'm tired today", unlike "I'm flying to Oslo on Friday"."""
    if sentence.requested or starts_with_errand(sentence.words):
        return False
    folded = fold(sentence.words)
    if sentence.schedule.rings and not looks_ahead:  # "I had lunch at noon", unlike "I'm flying at noon".
        return bool(_NOT_AHEAD.search(folded))
    if looks_ahead:
        return folded.startswith(("you", "it's ", "it is ", "it will ", "hope ", "i hope "))
    return bool(_REMARK.match(folded) or _STATE.search(folded))
