"""A draft's life: it is asked about until complete, then previewed, and each change closes what was shown before."""

import datetime
from dataclasses import replace
from typing import Any

from sayso.actions import Answer, Preview
from sayso.calls import Prepared, Question
from sayso.errors import Refused, TryLater
from sayso.fields import show_day
from sayso.text import shorten
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_runtime.drafts.previews import refuse_hidden
from sayso_runtime.turns.outcome import ClosedState, Closing, TurnOutcome
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.previews import complete, parts
from sayso_shared.chat.proposals import Asker, Version, propose
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.registry import Catalog, Contract
from sayso_shared.text import storable

NOT_ALLOWED = "You are not allowed to do that here. An admin can change this."
LONGEST_GIST = 200
DISCARD = Choice("Discard draft", "discard")
DAYS = [Choice("Today", "day", "today"), Choice("Tomorrow", "day", "tomorrow"), Choice("Next Monday", "day", "monday")]


class Drafting:
    def __init__(self, turn: Turn, outcome: TurnOutcome, catalog: Catalog, host: PluginCaller) -> None:
        self.turn = turn
        self.outcome = outcome
        self.catalog = catalog
        self.host = host
        self._asker = Asker(turn.person_id, turn.conversation_id, host.person)

    def call(
        self, plugin: str, action: str, fields: dict[str, Any], clock_time: str | None = None, lead: str = ""
    ) -> None:
        """Answer a read, or begin a draft. Raises InvalidInput."""
        contract = self.catalog.get(plugin, {}).get(action)
        if contract is None:
            self.outcome.tell(NOT_ALLOWED)
        elif contract.action.effect == "read":
            self._read(contract, fields)
        else:
            self.advance(
                Draft(new_id(), f"d{self.outcome.answered}", plugin, action, fields, clock_time=clock_time),
                contract,
                lead,
            )

    def advance(self, draft: Draft, contract: Contract, lead: str = "") -> None:
        """Ask the next question or show the preview, after the words in `lead`. Raises InvalidInput."""
        try:
            prepared = self.host.prepare(contract, draft.fields)
            if isinstance(prepared, Prepared):
                refuse_hidden(prepared.content)
        except Refused as refusal:
            self._refuse(draft, storable(f"{lead} {refusal}".strip()), may_pass=isinstance(refusal, TryLater))
            return
        if isinstance(prepared, Question) and prepared.field == draft.awaiting:
            prepared = replace(prepared, text=f"{prepared.text} {self._hint(contract, prepared.field)}".strip())
        draft = self.withdraw(draft, "superseded", "Replaced by a newer version.")
        draft = replace(draft, revision=draft.revision + 1, state="collecting", awaiting=None)
        if isinstance(prepared, Question):
            draft = self._ask(replace(draft, fields=prepared.known, awaiting=prepared.field), contract, prepared, lead)
        else:
            draft, preview = replace(draft, fields=prepared.content), prepared.preview or Preview("", {})
            if draft.clock_time and contract.action.date_only:
                draft = self._ask_date_only(draft, contract, preview)
            else:
                preview = complete(preview, draft.fields, is_trusted=not contract.plugin.is_installed)
                draft = self._propose(draft, contract, prepared.target, preview, lead)
        self.outcome.drafts.append(draft)

    def withdraw(self, draft: Draft, state: ClosedState, why: str) -> Draft:
        """Revoke the draft's buttons. If they were a preview's, it now says why. The caller stores the draft."""
        if (shown := draft.shown) is None:
            return draft
        self.outcome.closings.append(Closing(shown.presentation_id, shown.proposal_id, state))
        closed = Message(text=why, quote=gist(draft), kind="closed")
        self.outcome.replies.edit(shown.message_id, closed if shown.proposal_id else None)
        return replace(draft, shown=None)

    def request_changes(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "superseded", "Withdrawn for changes.")
        self.outcome.drafts.append(replace(draft, awaiting="changes"))
        self.outcome.tell("What should I change?", draft.id)

    def cancel(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "canceled", "Canceled. Nothing was saved. Reply to this to change the draft.")
        self.outcome.drafts.append(replace(draft, awaiting=None))
        self.outcome.note(f"[The person canceled {draft.name}. Its draft is kept.]", draft.id)

    def discard(self, draft: Draft) -> None:
        draft = self.withdraw(draft, "canceled", "Discarded. Nothing was saved.")
        self.outcome.drafts.append(replace(draft, state="abandoned", awaiting=None))

    def discard_aloud(self, draft: Draft) -> None:
        """For words and commands, which do not show which draft they were taken to mean."""
        self.discard(draft)
        self.outcome.say(Message(text="Draft discarded.", quote=gist(draft)))

    def _refuse(self, draft: Draft, why: str, *, may_pass: bool) -> None:
        if draft.shown and draft.shown.proposal_id:  # That preview stays as good as it was.
            self.outcome.tell(why)
        elif may_pass:
            draft = replace(self.withdraw(draft, "superseded", why), revision=draft.revision + 1)
            shown = self.outcome.offer(Message(text=why), [Choice("Try again", "again"), DISCARD], draft.id)
            self.outcome.note(why, draft.id)
            self.outcome.drafts.append(replace(draft, state="collecting", awaiting="another try", shown=shown))
        else:
            self.outcome.tell(why)
            if draft.revision:
                self.discard(draft)

    def _read(self, contract: Contract, fields: dict[str, Any]) -> None:
        try:
            answer = self.host.answer(contract, fields)
            if isinstance(answer, Question) and contract.action.command:  # No draft waits for the answer.
                raise Refused(f"{answer.text} Write it after /{contract.action.command}.")
            if not isinstance(answer, Answer):
                raise Refused(answer.text if answer else "There is nothing to show.")
        except Refused as refusal:
            return self.outcome.tell(str(refusal))
        Shortcuts(self.outcome.replies, self.catalog, self._asker, self.turn.now).say(
            contract.plugin.manifest.id, answer
        )
        # The labels let the model tell what "the second one" is. What is stored stays out of its context.
        labels = ", ".join(label for label, value in answer.lines if value)
        return self.outcome.note(f"[Answered with {contract.action.name}: {labels or 'nothing'}.]")

    def _ask(self, draft: Draft, contract: Contract, asked: Question, lead: str) -> Draft:
        choices = [Choice(label, "value", value) for label, value in asked.choices.items()] or DAYS * _is_day(
            contract, asked.field
        )
        has_subject = next(iter(contract.action.schema["properties"])) in draft.fields
        draft = replace(
            draft,
            fields={name: draft.fields[name] for name in contract.action.schema["properties"] if name in draft.fields},
        )
        message = Message(text=f"{lead} {asked.text}".strip(), quote=gist(draft) if has_subject else "")
        self.outcome.note(asked.text, draft.id)
        return replace(draft, shown=self.outcome.offer(message, [*choices, DISCARD], draft.id))

    def _hint(self, contract: Contract, field: str) -> str:
        """The same question twice over would not say what was wrong with the answer."""
        if _is_day(contract, field):
            return "I need one exact day, such as Friday or 12 March."
        return f"I need one time in {self.turn.timezone}, such as 9am." if field == "time" else ""

    def _ask_date_only(self, draft: Draft, contract: Contract, preview: Preview) -> Draft:
        days = " and ".join(
            show_day(datetime.date.fromisoformat(value))
            for name, value in draft.fields.items()
            if _is_day(contract, name)
        )
        text = f"A {preview.title.lower()} holds a date only, not a time. Go on with {days}?"
        message = Message(text=text, fields=[("Left out", draft.clock_time or "")])
        choices = [Choice("Continue with date only", "date_only"), DISCARD]
        self.outcome.note(text, draft.id)
        return replace(draft, shown=self.outcome.offer(message, choices, draft.id))

    def _propose(self, draft: Draft, contract: Contract, target: Any, preview: Preview, lead: str) -> Draft:
        lines, version = list(preview.lines.items()), Version(draft.id, draft.revision, draft.version + 1)
        proposal = propose(contract, draft.fields, target, self._asker, vars(preview), self.turn.now, version)
        is_named = contract.is_outside and preview.title.startswith(contract.action.destination)
        choices = [
            Choice(f"Approve {preview.title if is_named else preview.title.lower()}", "approve", proposal.id),
            Choice("Request changes", "changes"),
            Choice("Cancel proposal", "cancel"),
            DISCARD,
        ]
        if lead:
            self.outcome.say(lead)
        self.outcome.replies.proposals.append(proposal)
        self.outcome.note(f"[Showed a preview of {draft.name}.]", draft.id)
        shown = self.outcome.offer(Message(preview.title, fields=lines, kind="preview"), choices, draft.id)
        shown = replace(shown, proposal_id=proposal.id, about=shorten(lines[0][1] if lines else "", LONGEST_GIST))
        return replace(draft, state="ready", version=version.number, clock_time=None, shown=shown)


def gist(draft: Draft) -> str:
    """Enough of a draft for the person to tell which one is meant."""
    if draft.shown and draft.shown.about:
        return draft.shown.about
    return shorten(next((part for part in parts(draft.fields) if part), ""), LONGEST_GIST)


def _is_day(contract: Contract, field: str) -> bool:
    return bool(contract.action.schema["properties"][field].get("format") == "date")
