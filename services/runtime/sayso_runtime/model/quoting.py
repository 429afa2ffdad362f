"""Shows a model's own words set apart, so that they cannot pass for a preview or a result."""

import re

from sayso.text import shorten
from sayso_runtime.model.provider import ModelError
from sayso_runtime.turns.events import SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_shared.chat.messages import Message
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.text import storable

ONLY_CHAT = "Just chat: nothing was saved."
FALSE_CLAIM = "Nothing was saved: that only happens when you tap the button under a preview. What would you like to do?"
LONGEST_REMEMBERED_REPLY = 2000


def quote_model(outcome: TurnOutcome, text: str, registry: Registry) -> None:
    """Show the text as a quotation, unless it claims that an action was carried out. Raises ModelError."""
    text = storable(text)
    if re.fullmatch(r"\[[^\[\]]*\]", text.strip()):  # The model has imitated a bracketed event, in place of a call.
        raise ModelError("model_invalid_output")
    words = _singular_words(text)
    # The titles come from the manifests that results are shown from, so rewording one changes both.
    titles = (_singular_words(contract.action.success) for contract in registry.contracts.values())
    if any(" " in title and title in words for title in titles):
        outcome.show_and_remember(FALSE_CLAIM)
    else:
        outcome.show(Message(quote=text, note=ONLY_CHAT))
        outcome.remember(SaysoSaid(shorten(text, LONGEST_REMEMBERED_REPLY)))


def _singular_words(text: str) -> str:
    """Return the words without a final s, since the result for several todos has its title in the plural."""
    return " ".join(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold()))
