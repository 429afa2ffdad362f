"""Shows a model's own words set apart, so that they cannot pass for a preview or a result.

Sayso cannot tell whether the words are true, so what it adds is true either way and in any language.
"""

import re
from collections.abc import Iterable

from sayso.text import shorten
from sayso_plugins.todo import ProposeCreate
from sayso_runtime.model.provider import ModelError
from sayso_runtime.turns.events import SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_shared.chat.messages import Message
from sayso_shared.chat.sights import TALK
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.text import storable

ONLY_CHAT = "Just chat: this reply saves and changes nothing."
ONLY_A_CLAIM = (
    "The model's reply only looked like a result, so I left it out. It saved and changed nothing: "
    "that takes a tap on the button under a preview."
)
LONGEST_REMEMBERED_REPLY = 2000

_QUESTION_MARKS = "?\uff1f\u061f"
_SENTENCE = re.compile(rf".*?(?:[.!{_QUESTION_MARKS}](?:\s+|\Z)|\n+|\Z)")
_GAP = r"[^\w\n]*"


def quote_model(outcome: TurnOutcome, text: str, registry: Registry, origins: Iterable[str] = ()) -> None:
    """Show the text as a quotation, without any sentence that imitates a result. Raises ModelError."""
    from sayso_runtime.model.markdown import as_plain_text  # Its parser is large, and most turns have no prose.

    text = storable(as_plain_text(text))
    # A note in brackets or an excerpt imitates the context, in place of a call.
    if not text or "<excerpt>" in text or re.fullmatch(r"\[[^\[\]]*\]", text):
        raise ModelError("model_invalid_output")
    # The titles come from the manifests that results are shown from, so rewording one changes both.
    text = without_results(text, {contract.action.success for contract in registry.contracts.values()})
    if text:
        outcome.show(Message(quote=text, note=ONLY_CHAT), TALK)
        outcome.remember(SaysoSaid(shorten(text, LONGEST_REMEMBERED_REPLY), tuple(sorted(origins))))
    else:
        outcome.show_and_remember(ONLY_A_CLAIM)


def without_results(text: str, titles: Iterable[str]) -> str:
    """Return the text without the statements that open with a result's title, or that have it as a result spells it.

    A question stays, and so do the same words in the run of a sentence: "You have a reminder set for 9".
    A title of one word, such as "Done", is too common to be an imitation.
    """
    title = "|".join(_pattern(each) for each in {*titles, ProposeCreate.success} if " " in each.strip())
    opens, within = re.compile(rf"\W*(?:{title})\b", re.IGNORECASE), re.compile(title)
    kept = [
        within.sub(lambda found: found[0].lower(), sentence)  # Not even a question may have a title as it stands.
        for sentence in _SENTENCE.findall(text)
        if sentence.rstrip().endswith(tuple(_QUESTION_MARKS)) or not (opens.match(sentence) or within.search(sentence))
    ]
    return "".join(kept).strip()


def _pattern(title: str) -> str:
    """Return a pattern for the title, also in the plural, and with marks in it that a channel may drop."""
    return _GAP.join(_GAP.join(word) + "s?" for word in re.findall(r"\w+", title)) or re.escape(title)
