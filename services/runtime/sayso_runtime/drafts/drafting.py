"""Decides what an action's input leads to: a read's answer, a question, a refusal or a preview."""

from typing import Any

from sayso.actions import Answer, Preview
from sayso.calls import Prepared, Question
from sayso_runtime.drafts.binding import bind, check_open_requests, read_baseline
from sayso_runtime.drafts.closing import DISCARD, discard, withdraw
from sayso_runtime.drafts.errands import (
    NOTHING_LEFT,
    WILL_GO_ON,
    after,
    as_step,
    is_among,
    offer_rest,
    step_of,
    with_errand,
)
from sayso_runtime.drafts.explanations import explain
from sayso_runtime.drafts.held_reads import CHECK_THE_READ, can_carry_text, hold_read
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_runtime.drafts.previews import find_unshowable, show_preview
from sayso_runtime.drafts.questions import ask_date_only, ask_for_field
from sayso_runtime.turns.events import Answered, Refused
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import AWAITING_RETRY, Draft, Turn
from sayso_shared.chat.errands import Errand, Step
from sayso_shared.chat.messages import Message
from sayso_shared.chat.proposals import Asker, Version
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.chat.sights import source_of
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.contracts import Catalog, Contract
from sayso_shared.plugin_host.singles import BoundSingle
from sayso_shared.records import replace
from sayso_shared.text import storable

NOT_ALLOWED = "That is turned off here, or you are not allowed to do it. An admin can change this."
NOTHING_TO_SHOW = "There is nothing to show."


class Drafting:
    """Starts and advances the drafts of one turn. Input that does not fit its action raises InvalidInput."""

    def __init__(
        self,
        turn: Turn,
        outcome: TurnOutcome,
        catalog: Catalog,
        caller: PluginCaller,
        errand: Errand | None = None,
        taken: tuple[Step, ...] = (),
        *,
        has_foreign_text: bool | None = None,
    ) -> None:
        """`errand` is given if the errand has more to do after this turn's step. `taken` are its earlier steps.

        `has_foreign_text` says whether the model's context holds any. It is None in a turn without the model.
        """
        self._has_foreign_text = has_foreign_text
        self._errand = errand
        self._taken = taken
        self.turn = turn
        self.outcome = outcome
        self.catalog = catalog
        self.caller = caller
        self._asker = Asker(turn.person_id, turn.conversation_id, caller.person)

    @property
    def is_one_of_several(self) -> bool:
        """Whether the errand has other steps, before or after this turn's."""
        return bool(self._errand or self._taken)

    @property
    def shortcuts(self) -> Shortcuts:
        """The maker of the buttons under this turn's answers."""
        return Shortcuts(self.outcome.replies, self.catalog, self._asker, self.turn.now)

    def start(
        self, plugin: str, action: str, fields: dict[str, Any], clock_time: str | None = None, lead: str = ""
    ) -> None:
        """Show a read action's answer, or start a draft of any other action."""
        contract = self.catalog.get(plugin, {}).get(action)
        if contract is None:
            self.outcome.show_and_remember(NOT_ALLOWED)
        elif contract.action.effect == "read":
            self._read(contract, fields, self._errand)
        else:
            # Without the model, the fields may come from a button. It does not show them, and any plugin can make one.
            is_foreign = self._has_foreign_text is None and bool(contract.action.server)
            name = f"d{self.outcome.answered}"
            draft = Draft(new_id(), name, plugin, action, fields, clock_time=clock_time, has_foreign_text=is_foreign)
            self.advance(draft, contract, lead)

    def advance(self, draft: Draft, contract: Contract, lead: str = "") -> None:
        """Ask the draft's next question or show its preview, after the words in `lead`.

        A tool that needs no approval is run instead, unless foreign text may have shaped its input.
        """
        draft = with_errand(draft, self._errand, self.outcome)
        if self._has_foreign_text:
            draft = replace(draft, has_foreign_text=True)
        baseline = read_baseline(self.caller, contract)
        prepared = self.caller.prepare(contract, draft.fields)
        if isinstance(prepared, Prepared):
            self._advance_complete(draft, contract, prepared, lead, baseline)
        elif isinstance(prepared, Refusal):
            self._refuse(draft, prepared, lead)
        else:
            question = explain(prepared, self.outcome, draft, contract, self.turn.timezone)
            asking = ask_for_field(self.outcome, self._supersede(draft), contract, question, lead, self.catalog)
            self.outcome.drafts.append(asking)

    def leave_out(self, contract: Contract, why: str) -> None:
        """Say why this turn's step is not taken, and offer the rest of its errand."""
        self.outcome.show_and_remember(why)
        offer_rest(self.outcome, self._errand, as_step(contract.plugin.manifest.id, contract.action.name, {}))

    def _advance_complete(
        self, draft: Draft, contract: Contract, prepared: Prepared, lead: str, baseline: dict[str, Any] | None
    ) -> None:
        """Advance a draft whose plugin has accepted its input."""
        if self._is_repeat(contract, prepared.content):
            self.outcome.show_and_remember(NOTHING_LEFT)
            return
        if refusal := find_unshowable(prepared.content, contract) or check_open_requests(self.caller, contract):
            self._refuse(draft, refusal, lead)
            return
        # A draft that has had a preview never runs without one.
        if contract.action.is_read_tool and not contract.rules and not draft.version:
            if not draft.has_foreign_text:
                self._run_read_tool(draft, contract, prepared)
                return
            lead = lead or CHECK_THE_READ
        singles = self.caller.check_singles(contract, prepared, self.catalog)
        if isinstance(singles, Refusal):
            self._refuse(draft, singles, lead)
            return
        draft = replace(self._supersede(draft), fields=prepared.content)
        if draft.clock_time and contract.action.date_only:
            draft = ask_date_only(self.outcome, draft, contract, prepared.preview or Preview("", {}))
        else:
            draft = self._propose(draft, contract, prepared, singles, lead, baseline)
        self.outcome.drafts.append(draft)

    def _supersede(self, draft: Draft) -> Draft:
        """Withdraw what the draft last showed, and return its next revision."""
        draft = withdraw(self.outcome, draft, "superseded", "Replaced by a newer version.")
        return replace(draft, revision=draft.revision + 1, state="collecting", awaiting=None)

    def _propose(
        self,
        draft: Draft,
        contract: Contract,
        prepared: Prepared,
        singles: list[BoundSingle],
        lead: str,
        baseline: dict[str, Any] | None,
    ) -> Draft:
        """Make a proposal of the draft's next version and show its preview. Return the draft, now ready."""
        version, now = Version(draft.id, draft.revision, draft.version + 1), self.turn.now
        proposal, preview, note = bind(
            self.caller, contract, prepared, singles, baseline, self._asker, now, version=version
        )
        if prepared.preview and prepared.preview.lapses_at:
            proposal = replace(proposal, lapses_at=prepared.preview.lapses_at)
        if draft.onward:
            proposal = replace(proposal, onward=after(draft.onward, step_of(draft)))
            lead = f"{lead} {WILL_GO_ON}".strip()
        self.outcome.replies.proposals.append(proposal)
        if lead:
            self.outcome.show(lead)
        shown = show_preview(self.outcome, draft, contract, preview, proposal.id, note)
        return replace(draft, state="ready", version=version.number, clock_time=None, shown=shown)

    def _refuse(self, draft: Draft, refusal: Refusal, lead: str) -> None:
        why = storable(f"{lead} {refusal.reason}".strip())
        message = Message(text=why, quote=storable(refusal.about), link=refusal.link)
        if draft.has_preview:  # That preview stays as good as it was.
            self._show_refusal(message, draft.source)
            offer_rest(self.outcome, self._errand, step_of(draft))
        elif refusal.is_temporary:
            draft = replace(withdraw(self.outcome, draft, "superseded", why), revision=draft.revision + 1)
            shown = self.outcome.show_buttons(message, [Choice("Try again", "again"), DISCARD], draft.id, draft.source)
            self.outcome.remember(Refused(), draft.id)
            self.outcome.drafts.append(replace(draft, state="collecting", awaiting=AWAITING_RETRY, shown=shown))
        else:
            self._show_refusal(message, draft.source)
            if draft.is_stored:
                discard(self.outcome, draft)
            else:
                offer_rest(self.outcome, draft.onward, step_of(draft))
        self._offer_sign_in(draft.plugin, refusal)

    def _show_refusal(self, message: Message | str, source: str) -> None:
        self.outcome.show(message, source)
        self.outcome.remember(Refused())

    def _offer_sign_in(self, plugin: str, refusal: Refusal) -> None:
        """Follow a link to an account's page with a way to sign in.

        The refusal itself cannot hold a sign-in link, since the model sees it.
        """
        if refusal.link and self.turn.authority.channel != "web":
            sign_in = Choice("Get a sign-in link", "command", ["web", plugin])
            self.outcome.show_buttons(Message(text="Not signed in on the web?"), [sign_in])

    def _is_repeat(self, contract: Contract, fields: dict[str, Any]) -> bool:
        """Return whether the errand has already taken this step."""
        if not self._taken:
            return False
        # After any other step, the same read may have a new answer.
        is_read = contract.action.effect == "read" or contract.action.is_read_tool
        step = as_step(contract.plugin.manifest.id, contract.action.name, fields)
        return is_among(step, self._taken[-1:] if is_read else self._taken)

    def _run_read_tool(self, draft: Draft, contract: Contract, prepared: Prepared) -> None:
        """Run a tool as a read. Its draft is stored only if a question has stored it before."""
        fields = prepared.content
        if draft.is_stored:
            asked = withdraw(self.outcome, draft, "superseded", "")
            self.outcome.drafts.append(replace(asked, fields=fields, state="answered", awaiting=None, onward=None))
        self._read(contract, fields, draft.onward, prepared.preview)

    def _read(
        self, contract: Contract, fields: dict[str, Any], errand: Errand | None, sent: Preview | None = None
    ) -> None:
        """Show a read's answer. If it fails, the person still sees what was `sent`."""
        if self._is_repeat(contract, fields):
            self.outcome.show_and_remember(NOTHING_LEFT)
            return
        plugin, action = contract.plugin.manifest.id, contract.action
        step, source = as_step(plugin, action.name, fields), source_of(plugin, action.name)
        if self._has_foreign_text and can_carry_text(action, fields) and self.caller.can_read(contract, fields):
            hold_read(self.outcome, contract, fields)
            offer_rest(self.outcome, errand, step)
            return
        match self.caller.read(contract, fields):
            case Answer() as answer:
                go_on = after(errand, step, self.outcome.answered).button() if errand else None
                self.shortcuts.say(plugin, answer, go_on, source=source)
                self.outcome.remember(Answered(action.name))
                return
            case Question(text=text) if action.command:  # No draft waits for the person's next message.
                self._show_refusal(storable(f"{text} Write it after /{action.command}."), source)
            case Question(text=text):
                self._show_refusal(storable(text), source)
            case Refusal() as refusal:
                message = Message(text=storable(refusal.reason), link=refusal.link)
                if sent:
                    message = replace(message, fields=list(sent.lines.items()), quote=refusal.about)
                self._show_refusal(message, source)
                self._offer_sign_in(plugin, refusal)
            case None:
                self.outcome.show_and_remember(NOTHING_TO_SHOW)
        offer_rest(self.outcome, errand, step)
