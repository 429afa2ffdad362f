"""Takes the request out of a sentence ("remind me to"), which leaves the description in the person's words."""

import re

from sayso_runtime.interpreter.words import fold, one_of

TODO = r"(?:to[- ]?do|task|reminder|chore|errand)"
_NOT_A_TODO = r"(?:app|bot|list|system|tool|feature|template|board|chart|manager|tracker|widget)s?"
_SET_A_REMINDER = (
    r"(?:(?:set(?: up)?|create|add|make|schedule|put(?: in)?|give|send|leave|need|want|(?:would )?like|have|get)"
    rf"(?: me)? (?:an? |another |(?!to do))(?:new |quick )?{TODO}(?! {_NOT_A_TODO}\b)(?: item)?(?: set(?: up)?)?"
    r"(?: for (?:me|myself))?)"
)
_REMIND_ME = r"(?:(?:remind|remember|ping|nudge|alert|notify) (?:me|us|myself)(?: again)?|be (?:reminded|notified))"
_WISH = r"(?:i|we)(?: (?:really|also|still|just))?"

_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey)(?: there)?|good (?:morning|afternoon|evening)|sayso|ok(?:ay)?|yes|yeah|sure|oh|um+|so"
    r"|and|also|then|now|btw|actually|please|pls|plz|kindly|just|thanks|thank you(?=[,.!])|sorry(?=,)|great(?=[,!])"
    r"|(?:can|could|would|will) (?:you|u)(?: mind)?|(?:can|could) i(?= (?:get|have|set|add))|is it possible to"
    r"|(?:i (?:need|want|would like)|i'd like) you to|go ahead and|help me(?= remember)"
    r"|you(?= remind me))(?:[ ,.!?:]+|$)"
)
_REQUEST = re.compile(
    rf"(?:(?:{_REMIND_ME}|(?:(?:i|i'd) )?{_SET_A_REMINDER}"
    r"|(?:(?:so )?i )?(?:do not|don'?t|must not|mustn't)(?: let me)? forget"
    rf"|remember|make a note|note to self|(?:(?:a )?new|another) {TODO}|reminder|{TODO}(?=:| to |$)|todo)"
    r"(?:,? please| later(?= to | about ))?(?:,? (?:to|that|about|abt|of|for|saying|called)(?![\w'-]))?"
    rf"|{_WISH}(?: (?:will |'ll )?(?:need|have|want|ought|plan|would like|got|am going|am supposed) to| must(?: to)?"
    r"| should| gotta| will| wanna|'ve got to|'d like to|'ll(?: (?:need|have) to)?|'m (?:going|supposed) to|'d better)"
    r"|(?:need|have|got) to|gotta|must|(?:make|be) sure(?: to| (?:that )?i)|tell me to|note(?: down|:)|let'?s"
    r")(?:[ ,:.!?-]+|$)"
)
REQUEST_BEFORE = re.compile(rf"\b(?:{_REMIND_ME}|{TODO}(?: for me)?)[,:]?(?: please)? $")
"""A pattern for the end of the words before a date that is attached to the request."""

_SYMBOLS = re.compile(r"[^\w\"'$€£#@(]*")
# Most verbs can also be a noun, as in "add water".
_ONLY_A_VERB = one_of("ask buy call collect pay pick remind renew send submit take tell write")
_SHORTHAND = re.compile(rf"(?:add|2) (?={_ONLY_A_VERB} (?!to ))")
_APPOINTMENT = re.compile(r"(?:i|we)(?: have|'ve got| have got| got) (?:an? |my |the )")
_CLOSING = re.compile(
    r"(?:^|[ ,]+)(?:please|pls|plz|thanks|thank you|thx|for me|(?<=, )ok(?:ay)?"
    r"|(?:can|will|would) you|(?:so i )?don'?t forget"
    rf"|(?:so |and )?(?:{_REMIND_ME}|{_SET_A_REMINDER})(?: (?:about|of) (?:it|that|this))?)$"
)
_THANKING = re.compile(r"\b(?:say|give|(?:tell|text|message|send|write)(?: [\w']+){1,2}) (?:thanks|thank you)$")
_PLACEHOLDER = re.compile(
    r"(?:(?:do|add|about) )?(?:this|that|it|something|stuff)(?: one| message| thing)?|to|about|add|do|me"
    r"|(?:(?:about|of) (?:this|that|it) )?(?:on the (?:day|date)|(?:nearer|closer to) the (?:time|day)|when it'?s due)"
)
_EDGES = " ,;:.!?-\u2013\u2014"
_MOST_LAYERS = 8


def take_request(text: str) -> tuple[str, bool]:
    """Return the text without its request and courtesies, and whether it held a request."""
    text, requested = text.lstrip(" ,;:"), False
    for _ in range(_MOST_LAYERS):  # "Hi, could you please remind me that I need to..."
        folded = fold(text[:120])
        start = symbols.end() if (symbols := _SYMBOLS.match(folded)) else 0  # An emoji hides no request.
        request = _REQUEST.match(folded, start)
        if not (opening := request or _COURTESY.match(folded, start)):
            break
        text, requested = text[opening.end() :], requested or bool(request)
    folded = fold(text)
    if (lead := _SHORTHAND.match(folded)) and (requested or lead[0] != "2 "):
        text, requested = text[lead.end() :], True
    elif appointment := _APPOINTMENT.match(folded):
        text = text[appointment.end() :]
    for _ in range(_MOST_LAYERS):
        text = text.rstrip(_EDGES)
        folded, window = fold(text), max(0, len(text) - 60)
        if _THANKING.search(folded, window) or not (closing := _CLOSING.search(folded, window)):
            break
        text, requested = text[: closing.start()], requested or "remind" in closing[0]
    return text, requested


def as_description(words: str) -> str | None:
    """Return the words as a todo's description, or None if they only point at something: "that", "do it"."""
    words = words.strip()
    if len(words) > 1 and fold(words[0]) == fold(words[-1]) in "\"'" and fold(words).count(fold(words[0])) == 2:
        words = words[1:-1].strip()
    if not words.strip(_EDGES) or _PLACEHOLDER.fullmatch(fold(words)):
        return None
    first = words.split()[0]
    if not first.islower() or re.search(r"[@/]|\.\w", first):  # "iPhone" and addresses are spelt as they are.
        return words
    return words[0].title() + words[1:]
