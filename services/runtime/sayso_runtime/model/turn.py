"""The model's part of a turn: one call selects a plugin, a second invokes an action, and its input is drafted."""

import datetime
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from sayso.errors import InvalidInput, Refused
from sayso.host import TodoReader
from sayso.manifest import Manifest
from sayso_runtime.drafts.closing import DISCARDED, discard_aloud
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.drafts.errands import NOTHING_LEFT, as_step, offer_rest
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_runtime.drafts.shaping import Given, draft_input
from sayso_runtime.model.context.building import ContextBuilder, WordedConversation
from sayso_runtime.model.context.errands import note_going_on, says_done
from sayso_runtime.model.context.origins import find_origins, holds_foreign_text
from sayso_runtime.model.context.prompts import Prompt, invoke_prompt, select_prompt, with_discard
from sayso_runtime.model.context.saved import Ranking, describe_saved, needs_saved
from sayso_runtime.model.counting import ask_and_count
from sayso_runtime.model.load_receipts import Checked, Load, Loads
from sayso_runtime.model.mistakes import WRONG_PLUGIN, Mistaken
from sayso_runtime.model.offered import Offered, offered_to
from sayso_runtime.model.provider import (
    BUILT_IN,
    ModelError,
    OpenDraft,
    Provider,
    ReplyWithChoices,
    Said,
    Situation,
    ToolCall,
)
from sayso_runtime.model.quoting import quote_model
from sayso_runtime.turns.events import FixedReply, SaysoSaid
from sayso_runtime.turns.kept import Kept
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.stops import Overtaken, Paused
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.errands import Errand, Step
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.chat.messages import Message
from sayso_shared.chat.sights import Sight
from sayso_shared.plugin_host.contracts import Authority, Contract, plugin_ids
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.records import replace
from sayso_shared.text import storable

Arguments = TypeVar("Arguments", bound=BaseModel)


class Selection(BaseModel, strict=True, extra="forbid"):
    """The arguments of the first call's tool."""

    plugin: str | None = None
    discard: list[str] | Literal[""] | None = None  # Some models write "" or null for what they leave out.


class Invocation(BaseModel, strict=True, extra="forbid"):
    """The arguments of the second call's tool."""

    plugin: str
    action: str
    input: dict[str, Any]
    load_nonce: str
    revises: str | None = None
    more: bool | Literal[""] | None = None
    unset: list[str] | Literal[""] | None = None


@dataclass
class ModelTurn:
    """The two calls about one turn's messages. Whatever they lead to is added to `outcome`."""

    turn: Turn
    outcome: TurnOutcome
    said: Sequence[Said]
    drafts: Sequence[Draft]
    """The drafts that the model may revise or discard."""
    provider: Provider
    hosting: Hosting
    context: ContextBuilder
    loads: Loads
    todos: TodoReader
    rank: Ranking = lambda _: ()
    replied: Sight | None = None
    """The message of Sayso's that `said` replies to."""
    errand: Errand | None = None
    """The errand, which is kept if the model says that there is `more`. It has steps if this is not its first turn."""
    kept: Kept | None = None
    """The messages as a button keeps them, for when the interpreter asks what they mean."""
    teammates: Sequence[str] = ()
    """The words of the messages that name other people here."""

    @property
    def _taken(self) -> tuple[Step, ...]:
        return self.errand.steps if self.errand else ()

    @property
    def _has_model(self) -> bool:
        return self.provider.name != BUILT_IN

    def run(self) -> Paused | Overtaken | None:
        """Select, invoke and draft. Return what interrupted that, if anything did. Raises ModelError."""
        registry = self.hosting.registry
        offered = offered_to(self.turn.authority, registry)
        catalog = offered.catalog
        if not catalog:
            self.outcome.show_and_remember(NOT_ALLOWED)
            return None
        if "model" in self.turn.paused:
            return Paused("model")
        situation = self._describe_situation(offered)
        worded = self.context.word(self.turn, situation)
        contracts = self._select_plugin(worded, situation, offered)
        if contracts is None:
            return None
        if discarded := {draft.name for draft in self.outcome.drafts}:  # So far, only the first call has changed any.
            self.drafts = [draft for draft in self.drafts if draft.name not in discarded]
            situation = replace(situation, drafts=[draft for draft in situation.drafts if draft.name not in discarded])
        plugin, nonce = next(iter(contracts.values())).plugin, secrets.token_hex(8)
        if registry.is_paused(plugin):
            return Paused(f"plugin:{plugin.manifest.id}")
        if not self.loads.store(Load.of(self.turn, plugin, nonce)):
            return Overtaken()

        situation = replace(situation, plugin=plugin.manifest.id, nonce=nonce)
        if self._has_model and needs_saved(plugin.manifest.id, catalog):
            situation = replace(situation, saved=describe_saved(self.todos, self.rank, self.turn, situation))
        invocation = self._invoke_action(worded, situation, contracts, offered)
        if invocation is None:
            return None
        contract = contracts[invocation.action]
        checked = self._check_load_receipt(contract, invocation)
        if not checked.is_current:
            return Overtaken()

        self._draft_action(contract, invocation, checked.authority, situation)
        return None

    def _describe_situation(self, offered: Offered) -> Situation:
        """Return the facts behind the first call."""
        catalog = offered.catalog
        known = [OpenDraft(d.name, d.plugin, d.action, d.fields, d.awaiting, not d.is_open) for d in self.drafts]
        situation = Situation(
            self.said,
            known,
            plugin_ids(catalog),
            readable=offered.readable,
            replied=self.replied,
            timezone=self.turn.timezone,
            teammates=self.teammates,
        )
        if not self._has_model:
            situation = replace(situation, manifests=[_manifest_of(contracts) for contracts in catalog.values()])
        if self._taken:
            note = Said(note_going_on(self._taken), self.said[-1].day, time=self.said[-1].time)
            situation = replace(situation, said=[*self.said, note], steps_taken=len(self._taken))
        return situation

    def _select_plugin(
        self, worded: WordedConversation, situation: Situation, offered: Offered
    ) -> dict[str, Contract] | None:
        """Make the first call. Return the chosen plugin's contracts, or None if the person already has their reply."""
        catalog, withheld = offered.catalog, offered.withheld
        one_of_each = tuple(next(iter(contracts.values())) for contracts in catalog.values())
        # Somebody else's words, forwarded with none of the person's own, cannot ask for a draft to go.
        discardable = [draft.name for draft in self.drafts if any(message.text for message in self.said)]
        prompt = select_prompt(one_of_each, withheld, offered.has_batch, offered.commands, has_drafts=bool(self.drafts))
        selection = self._ask(worded, with_discard(prompt, discardable), situation, Selection)
        if selection is None:
            return None
        discarded = set(selection.discard or ())
        if not discarded <= set(discardable):
            raise Mistaken("unknown_draft")
        for draft in self.drafts:
            if draft.name in discarded:
                self._discard_draft(draft)
        if discarded and not selection.plugin:
            return None
        if selection.plugin in catalog:
            return catalog[selection.plugin]
        if all(offer.plugin != selection.plugin for offer in withheld):
            raise Mistaken("unknown_plugin")
        # Only the second call says whether there is more. An errand that is under way is taken to have more.
        self._deny(selection.plugin or "", "*", has_more=bool(self._taken))
        return None

    def _invoke_action(
        self, worded: WordedConversation, situation: Situation, contracts: dict[str, Contract], offered: Offered
    ) -> Invocation | None:
        """Make the second call. Return the invocation, or None if the person already has their reply."""
        names = tuple(dict.fromkeys(draft.name for draft in self.drafts))
        prompt = invoke_prompt(tuple(contracts.values()), names, offered.withheld, offered.has_batch)
        invocation = self._ask(worded, prompt, situation, Invocation)
        if invocation is None:
            return None
        if any((offer.plugin, offer.action) == (invocation.plugin, invocation.action) for offer in offered.withheld):
            self._deny(invocation.plugin, invocation.action, has_more=bool(invocation.more))
            return None
        loaded = situation.plugin or ""
        if invocation.plugin != loaded and invocation.plugin in situation.catalog:
            raise Mistaken("wrong_plugin", loaded)
        if invocation.action not in contracts:
            raise Mistaken("unknown_action", loaded)
        if invocation.revises and invocation.revises not in names:
            raise Mistaken("unknown_draft")
        return invocation

    def _check_load_receipt(self, contract: Contract, invocation: Invocation) -> Checked:
        """Compare the invocation with what the first call loaded. This comes before any plugin code runs."""
        claimed = Load.of(self.turn, contract.plugin, storable(invocation.load_nonce))
        checked = self.loads.check(replace(claimed, plugin=storable(invocation.plugin)))
        if checked.is_current and not checked.matches:
            raise Mistaken("bad_arguments")
        if checked.is_current and contract.hash not in self.hosting.registry.contracts:  # The plugin has been updated.
            raise ModelError("model_invalid_output")
        return checked

    def _draft_action(
        self, contract: Contract, invocation: Invocation, authority: Authority, situation: Situation
    ) -> None:
        """Start or revise a draft with the invocation's input, if the person may still use that action."""
        if not contract.allows(authority):
            self._deny(invocation.plugin, invocation.action, has_more=bool(invocation.more))
            return
        self.outcome.consumes_load = True
        catalog, last = self.hosting.registry.catalog(authority), self.said[-1]
        asked_at = datetime.datetime.combine(last.day, last.time, ZoneInfo(self.turn.timezone))
        caller = PluginCaller.of(self.hosting, self.turn, asked_at, catalog, self.todos)
        errand = self.errand if invocation.more else None
        manifest = contract.plugin.manifest
        can_send = bool(manifest.mcp_servers) or "Http" in contract.action.methods.get("answer", ())
        # The built-in interpreter gives a plugin only words of the person's own message, so nothing can steer it.
        is_foreign = can_send and self._has_model and holds_foreign_text(self._origins(situation), manifest.id)
        drafting = Drafting(self.turn, self.outcome, catalog, caller, errand, self._taken, has_foreign_text=is_foreign)
        given = Given(invocation.input, invocation.unset or (), invocation.revises, is_from_model=self._has_model)
        words = "\n".join(message.text for message in self.said)
        about = self.todos.get_many(last.about) if last.about else ()
        try:
            draft_input(drafting, contract, given, self.drafts, words, about)
        except Refused as refused:
            drafting.leave_out(contract, str(refused))
        except InvalidInput:
            raise Mistaken("refused_input", invocation.plugin) from None

    def _ask(
        self, worded: WordedConversation, prompt: Prompt, situation: Situation, arguments: type[Arguments]
    ) -> Arguments | None:
        """Make one call and return its tool's arguments. Any other response becomes the reply, and gives None."""
        request, context_receipt = self.context.build(worded, prompt, situation)
        context_receipt |= {"provider": self.provider.name, "model": self.provider.model}
        self.outcome.calls.append(context_receipt)
        started = time.monotonic()
        try:
            response = ask_and_count(self.provider, request, context_receipt["estimate"])
        except Mistaken as error:
            raise Mistaken(error.mistake, situation.plugin or "") from None
        finally:
            context_receipt["milliseconds"] = round(1000 * (time.monotonic() - started))
            context_receipt |= vars(request.usage)
        match response:
            case ToolCall():
                if response.remark:
                    self.outcome.show(response.remark)
                try:
                    return arguments(**response.arguments)
                except ValidationError:
                    raise Mistaken("bad_arguments") from None
            case ReplyWithChoices() if kept := self.kept:
                choices = [
                    replace(each, value=replace(kept, meaning=each.value)) if each.action == "say" else each
                    for each in response.choices
                ]
                self.outcome.show_buttons(Message(text=response.text), choices)
                self.outcome.remember(FixedReply(response.name, response.text))
            case FixedReply():
                self.outcome.show(response.text)
                self.outcome.remember(response)
            case str(text) if situation.plugin and WRONG_PLUGIN in text:
                raise Mistaken("wrong_plugin", situation.plugin)
            case str(text) if self._taken and says_done(text):
                self.outcome.show_and_remember(NOTHING_LEFT)
            case str(text):
                quote_model(self.outcome, text, self.hosting.registry, self._origins(situation))
        return None

    def _origins(self, situation: Situation) -> set[str]:
        return find_origins(self.turn, situation, self.drafts, self._taken)

    def _deny(self, plugin: str, action: str, *, has_more: bool) -> None:
        """Say that the person may not take this step, and offer the rest of their errand without it."""
        self.outcome.show_and_remember(NOT_ALLOWED)
        offer_rest(self.outcome, self.errand if has_more else None, as_step(plugin, action, {}))

    def _discard_draft(self, draft: Draft) -> None:
        if draft.is_open:
            discard_aloud(self.outcome, draft)
            self.outcome.remember(SaysoSaid(DISCARDED), draft.id)
        else:
            self.outcome.show_and_remember(TOO_LATE, draft.id)


def _manifest_of(contracts: dict[str, Contract]) -> Manifest:
    """Return their plugin's manifest, with only these actions."""
    return replace(next(iter(contracts.values())).plugin.manifest, actions=[each.action for each in contracts.values()])
