"""Decides what an action's input leads to: a read's answer, a question, a refusal or a preview."""

from typing import Any

from sayso.actions import Answer, Preview
from sayso.calls import Prepared, Question
from sayso_runtime.drafts.asking import find_no_room
from sayso_runtime.drafts.baselines import read_baseline
from sayso_runtime.drafts.binding import bind
from sayso_runtime.drafts.closing import DISCARD, discard, withdraw
from sayso_runtime.drafts.errands import NOTHING_LEFT, WILL_GO_ON, after, as_step, is_among, offer_rest, with_errand
from sayso_runtime.drafts.held_reads import CHECK_THE_READ, can_carry_text, hold_read
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_runtime.drafts.previews import find_unshowable, show_preview
from sayso_runtime.drafts.questions import ask_date_only, ask_for_field, explain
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


class Drafting:
    """The starting and advancing of drafts in one turn. Input that does not fit its action raises InvalidInput."""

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

        `has_foreign_text` says that of the model's context, and is None in a turn that has no such context.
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
            # Without a context the fields come from a button, which does not show them and may be any plugin's.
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
        is_read = contract.action.is_read_tool and not contract.rules
        baseline = read_baseline(self.caller, contract)
        prepared = self.caller.prepare(contract, draft.fields)
        if isinstance(prepared, Prepared):
            if self._is_repeat(contract, prepared.content):
                self.outcome.show_and_remember(NOTHING_LEFT)
                return
            prepared = find_unshowable(prepared.content, contract) or find_no_room(self.caller, contract) or prepared
        if isinstance(prepared, Refusal):
            self._refuse(draft, prepared, lead)
            self._offer_sign_in(contract, prepared)
            return
        if is_read and isinstance(prepared, Prepared):
            if not (draft.has_foreign_text or draft.version):  # What has had a preview never runs without one.
                self._answer(draft, contract, prepared)
                return
            lead = lead or ("" if draft.version else CHECK_THE_READ)
        singles = self.caller.check_singles(contract, prepared, self.catalog) if isinstance(prepared, Prepared) else []
        if isinstance(singles, Refusal):
            self._refuse(draft, singles, lead)
            return
        if isinstance(prepared, Question):
            prepared = explain(prepared, self.outcome, draft, contract, self.turn.timezone)
        draft = withdraw(self.outcome, draft, "superseded", "Replaced by a newer version.")
        draft = replace(draft, revision=draft.revision + 1, state="collecting", awaiting=None)
        if isinstance(prepared, Question):
            draft = ask_for_field(self.outcome, draft, contract, prepared, lead, self.catalog)
        else:
            draft, preview = replace(draft, fields=prepared.content), prepared.preview or Preview("", {})
            if draft.clock_time and contract.action.date_only:
                draft = ask_date_only(self.outcome, draft, contract, preview)
            else:
                draft = self._propose(draft, contract, prepared, singles, lead, baseline)
        self.outcome.drafts.append(draft)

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
            proposal = replace(proposal, onward=after(draft.onward, as_step(draft.plugin, draft.action, draft.fields)))
            lead = f"{lead} {WILL_GO_ON}".strip()
        self.outcome.replies.proposals.append(proposal)
        if lead:
            self.outcome.show(lead)
        shown = show_preview(self.outcome, draft, contract, preview, proposal.id, note)
        return replace(draft, state="ready", version=version.number, clock_time=None, shown=shown)

    def _refuse(self, draft: Draft, refusal: Refusal, lead: str) -> None:
        why = storable(f"{lead} {refusal.reason}".strip())
        message = Message(text=why, quote=storable(refusal.about), link=refusal.link)
        if draft.shown and draft.shown.proposal_id:  # The earlier preview stays as good as it was.
            self.outcome.show(message, draft.source)
            self.outcome.remember(Refused())
        elif refusal.is_temporary:
            draft = replace(withdraw(self.outcome, draft, "superseded", why), revision=draft.revision + 1)
            shown = self.outcome.show_buttons(message, [Choice("Try again", "again"), DISCARD], draft.id, draft.source)
            self.outcome.remember(Refused(), draft.id)
            self.outcome.drafts.append(replace(draft, state="collecting", awaiting=AWAITING_RETRY, shown=shown))
        else:
            self.outcome.show(message, draft.source)
            self.outcome.remember(Refused())
            if draft.revision:
                discard(self.outcome, draft)
            else:
                offer_rest(self.outcome, draft.onward, as_step(draft.plugin, draft.action, draft.fields))

    def _offer_sign_in(self, contract: Contract, refusal: Refusal) -> None:
        """Follow a link to an account's page with a way to sign in. The model sees the refusal, so it holds no code."""
        if refusal.link and self.turn.authority.channel != "web":
            sign_in = Choice("Get a sign-in link", "command", ["web", contract.plugin.manifest.id])
            self.outcome.show_buttons(Message(text="Not signed in on the web?"), [sign_in])

    def _is_repeat(self, contract: Contract, fields: dict[str, Any]) -> bool:
        """Return whether the errand has taken this step. After any other step, a read may have a new answer."""
        taken = self._taken[-1:] if contract.action.effect == "read" or contract.action.is_read_tool else self._taken
        return bool(taken) and is_among(as_step(contract.plugin.manifest.id, contract.action.name, fields), taken)

    def _answer(self, draft: Draft, contract: Contract, prepared: Prepared) -> None:
        """Run a tool as a read. Its draft is stored only if a question has stored it before."""
        fields = prepared.content
        if draft.revision:
            asked = withdraw(self.outcome, draft, "superseded", "")
            self.outcome.drafts.append(replace(asked, fields=fields, state="answered", awaiting=None, onward=None))
        self._read(contract, fields, draft.onward, prepared.preview)

    def _read(
        self, contract: Contract, fields: dict[str, Any], errand: Errand | None, sent: Preview | None = None
    ) -> None:
        """Show a read's answer. If it fails, the person still sees what was `sent`."""
        step = as_step(contract.plugin.manifest.id, contract.action.name, fields)
        if self._is_repeat(contract, fields):
            self.outcome.show_and_remember(NOTHING_LEFT)
            return
        if (
            self._has_foreign_text
            and can_carry_text(contract.action, fields)
            and self.caller.can_read(contract, fields)
        ):
            hold_read(self.outcome, contract, fields)
            offer_rest(self.outcome, errand, step)
            return
        source = source_of(contract.plugin.manifest.id, contract.action.name)
        match self.caller.read(contract, fields):
            case Answer() as answer:
                go_on = after(errand, step, self.outcome.answered).button() if errand else None
                self.shortcuts.say(contract.plugin.manifest.id, answer, go_on, source=source)
                self.outcome.remember(Answered(contract.action.name))
            case Question(text=text) if contract.action.command:  # No draft waits for the person's next message.
                self.outcome.show(storable(f"{text} Write it after /{contract.action.command}."), source)
                self.outcome.remember(Refused())
            case Question(text=text) | Refusal(reason=text) as unanswered:
                message = Message(text=storable(text))
                if isinstance(unanswered, Refusal):
                    message = replace(message, link=unanswered.link)
                    if sent:
                        message = replace(message, fields=list(sent.lines.items()), quote=unanswered.about)
                self.outcome.show(message, source)
                self.outcome.remember(Refused())
                if isinstance(unanswered, Refusal):
                    self._offer_sign_in(contract, unanswered)
                offer_rest(self.outcome, errand, step)
            case None:
                self.outcome.show_and_remember("There is nothing to show.")
                offer_rest(self.outcome, errand, step)
