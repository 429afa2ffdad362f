"""Shows a proposal's preview with its buttons, and refuses input that a preview could not show."""

from typing import Any
from uuid import UUID

from sayso.actions import Preview
from sayso.text import hidden_character, shorten
from sayso_runtime.drafts.closing import DISCARD, LONGEST_GIST
from sayso_runtime.drafts.plugin_caller import Refusal
from sayso_runtime.turns.events import Previewed
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft, Shown
from sayso_shared.chat.messages import Message
from sayso_shared.chat.previews import parts
from sayso_shared.chat.replies import Choice
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.records import replace


def show_preview(
    outcome: TurnOutcome, draft: Draft, contract: Contract, preview: Preview, proposal_id: UUID, note: str
) -> Shown:
    """Show the preview with its four buttons, and return what the draft keeps of that message."""
    choices = [
        Choice(f"Approve {_within_sentence(preview.title, contract)}", "approve", proposal_id),
        Choice("Request changes", "changes"),
        Choice("Cancel proposal", "cancel"),
        DISCARD,
    ]
    lines = list(preview.lines.items())
    outcome.remember(Previewed(draft.name), draft.id)
    shown = outcome.show_buttons(
        Message(preview.title, fields=lines, note=note, kind="preview"), choices, draft.id, draft.source
    )
    return replace(shown, proposal_id=proposal_id, about=shorten(_name_subject(lines), LONGEST_GIST))


def _name_subject(lines: list[tuple[str, str]]) -> str:
    """Return what a preview is about: the words of each numbered item, or else its first value."""
    items = [value.partition("\n")[0] for label, value in lines if label.removeprefix("#").isdigit()]
    return ", ".join(items) or (lines[0][1] if lines else "")


def find_unshowable(content: dict[str, Any], contract: Contract) -> Refusal | None:
    """Return a refusal if the content has a hidden character. Nothing else checks fields of a plain type for one.

    An MCP tool may be given tabs and carriage returns, as a file's text has them, and its preview marks each.
    """
    allowed = dict.fromkeys(map(ord, "\n\t\r" if contract.action.server else "\n"), " ")
    for part in parts(content):
        if hidden := hidden_character(part.translate(allowed)):
            return Refusal(f"That has {hidden}, which a preview cannot show.")
    return None


def _within_sentence(title: str, contract: Contract) -> str:
    """Return the title without the capital that it has only as a title. Names keep theirs."""
    is_named = contract.is_outside and title.startswith(contract.action.destination)
    return title if is_named or not title.partition(" ")[0].istitle() else title[0].lower() + title[1:]
