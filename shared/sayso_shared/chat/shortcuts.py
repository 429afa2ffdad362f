"""Turns the buttons that a plugin puts on an answer or a receipt into ones that can be pressed."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from sayso.accounts import uses_account
from sayso.actions import Answer, Shortcut
from sayso.calls import Context, Prepared
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.messages import Button, Message
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import Asker, propose
from sayso_shared.chat.replies import Choice, Replies
from sayso_shared.ids import new_id
from sayso_shared.logs import log
from sayso_shared.plugin_host.contracts import Catalog
from sayso_shared.plugin_host.second_approvals import needs_second_approval
from sayso_shared.plugin_host.singles import bind_singles
from sayso_shared.records import record


@record
class Shortcuts:
    """Makes one person's shortcut buttons, and adds what they stand for to `replies`."""

    replies: Replies
    catalog: Catalog
    """The actions that the person may use. A shortcut to any other is left out."""
    asker: Asker
    now: datetime.datetime

    def say(self, plugin: str, answer: Answer, more: Choice | None = None, **details: Any) -> None:
        """Say a plugin's answer with its buttons, and then any `more` of Sayso's own.

        `details` are further arguments of `Replies.say`.
        """
        id, lines = new_id(), list(answer.lines)
        buttons = self.buttons(plugin, answer.shortcuts, lines, id if answer.closes else None)
        if more:  # Closing a message takes all its buttons off, so `more` closes it only if it is the only one.
            buttons += self.replies.present([more], None if buttons else id)
        self.replies.say(Message(answer.title, answer.text, lines, buttons=buttons, kind="answer"), id, **details)

    def buttons(self, plugin: str, shortcuts: Sequence[Shortcut], shown: object, closes: UUID | None) -> list[Button]:
        """Return the shortcuts' buttons. With `closes`, the first press closes that message and uses them all up.

        Without it, each can be pressed on its own. So can a button that only asks for something, beside one that acts,
        since it must not use up an Undo.
        """
        if not shortcuts:
            return []
        targets: dict[int, Any] = {}  # Each target as JSON, by its `id()`, since buttons often share one.
        choices = [choice for shortcut in shortcuts if (choice := self._choice(plugin, shortcut, shown, targets))]
        closing = ([choice for choice in choices if choice.action == "approve"] or choices) if closes else []
        buttons = self.replies.present(closing, closes) if closing else []
        alone = (choice for choice in choices if choice not in closing)
        return [*buttons, *(button for choice in alone for button in self.replies.present([choice], None))]

    def _choice(self, plugin: str, shortcut: Shortcut, shown: object, targets: dict[int, Any]) -> Choice | None:
        other, _, action = shortcut.action.rpartition(".")
        contract = self.catalog.get(other or plugin, {}).get(action)
        if contract is None:
            return None
        # A press can approve only what its message showed exactly. That takes a target, and no account, which could be
        # another by then. Otherwise the press only asks, and the proposal gets a preview.
        needs_preview = shortcut.target is None or uses_account(contract.plugin.manifest, contract.action)
        can_go_stale = bool(contract.plugin.manifest.stale_on)  # Only a preview has a baseline to tell that by.
        if contract.action.effect == "read" or needs_preview or can_go_stale or contract.is_outside:
            return Choice(shortcut.label, "call", Call(other or plugin, action, shortcut.input))
        try:
            context = Context(self.asker.person, contract.plugin.settings)
            content = contract.plugin.calls.check(action, shortcut.input, context, {})
            if content is None:
                return None
            if (target := targets.get(id(shortcut.target))) is None:
                target = targets[id(shortcut.target)] = to_jsonable_python(shortcut.target)
            prepared, drawn, preview = Prepared(content, target), None, None
            singles = bind_singles(contract, prepared, self.asker.person, self.catalog)
            if needs_second_approval(contract, prepared, singles):  # The approver does not see the button's message.
                drawn = contract.plugin.calls.preview(action, prepared, context, {})
                preview = complete(drawn, content, is_trusted=not contract.plugin.is_installed)
        except Exception as error:  # A bad button must not cost the message that it is on.
            log.warning("shortcut_failed", plugin=plugin, error=error)
            return None
        seen = [shown, shortcut.label]
        proposal = propose(contract, content, target, self.asker, seen, self.now, singles=singles, is_drawn=bool(drawn))
        if drawn:
            proposal = replace(proposal, preview=preview, lapses_at=drawn.lapses_at)
        self.replies.proposals.append(proposal)
        return Choice(shortcut.label, "approve", proposal.id)
