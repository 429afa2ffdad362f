"""Answers the person's messages with at most two calls: select a plugin, then invoke one of its actions."""

import datetime
import re
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from sayso.errors import InvalidInput
from sayso.host import TodoReader
from sayso.text import shorten
from sayso_runtime.drafts.clock_times import find_clock_time
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_runtime.drafts.revising import find_revised, revise
from sayso_runtime.model.context.building import ContextBuilder
from sayso_runtime.model.context.prompts import Prompt, invoke_prompt, select_prompt
from sayso_runtime.model.load_receipts import Load, Loads
from sayso_runtime.model.provider import BUILT_IN, ModelError, OpenDraft, Provider, Said, Situation, ToolCall
from sayso_runtime.turns.lookups import Stale
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.chat.messages import Message
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Authority, Catalog, Contract, Offer
from sayso_shared.text import storable

ONLY_CHAT = "Just chat: nothing was saved."
FALSE_CLAIM = "Nothing was saved: that only happens when you tap the button under a preview. What would you like to do?"
LONGEST_REMEMBERED_REPLY = 2000


class Waits(Exception):
    """For the switch that is its message."""


class Selection(BaseModel, strict=True, extra="forbid"):
    plugin: str


class Invocation(Selection):
    action: str
    input: dict[str, Any]
    load_nonce: str
    revises: str | None = None


class ModelTurn:
    def __init__(
        self,
        loads: Loads,
        todos_of: Callable[[int], TodoReader],
        hosting: Hosting,
        provider: Provider,
        context: ContextBuilder,
    ) -> None:
        self._hosting, self._registry = hosting, hosting.registry
        self._provider = provider
        self._context = context
        self._loads = loads
        self._todos_of = todos_of

    def answer(self, turn: Turn, outcome: TurnOutcome, said: Sequence[Said], drafts: Sequence[Draft]) -> None:
        """Raises ModelError, Stale or Waits."""
        catalog = _visible(self._registry.catalog(turn.authority))
        if not catalog:
            return outcome.tell(NOT_ALLOWED)
        if "model" in turn.paused:
            raise Waits("model")
        known = [OpenDraft(d.name, d.plugin, d.action, d.fields, d.awaiting) for d in drafts]
        situation = Situation(said, known, list(catalog))
        withheld = self._registry.withheld_from(catalog)
        try:
            if contracts := self._select(turn, outcome, situation, catalog, withheld):
                self._invoke(turn, outcome, situation, contracts, drafts, withheld)
        except InvalidInput:
            raise ModelError("model_invalid_output") from None
        return None

    def _select(
        self, turn: Turn, outcome: TurnOutcome, situation: Situation, catalog: Catalog, withheld: tuple[Offer, ...]
    ) -> dict[str, Contract] | None:
        """The chosen plugin's contracts, unless the model answered in words or chose one that is withheld."""
        one_of_each = tuple(next(iter(contracts.values())) for contracts in catalog.values())
        reply = self._ask(turn, outcome, select_prompt(one_of_each, withheld), situation)
        if isinstance(reply, str):
            self._chat(outcome, reply)
            return None
        try:
            chosen = Selection(**reply.arguments).plugin
            if chosen not in catalog and any(offer.plugin == chosen for offer in withheld):
                outcome.tell(NOT_ALLOWED)
                return None
            return catalog[chosen]
        except (ValidationError, KeyError):
            raise InvalidInput from None

    def _invoke(
        self,
        turn: Turn,
        outcome: TurnOutcome,
        situation: Situation,
        contracts: dict[str, Contract],
        drafts: Sequence[Draft],
        withheld: tuple[Offer, ...],
    ) -> None:
        plugin, nonce = next(iter(contracts.values())).plugin, secrets.token_hex(8)
        if self._registry.is_paused(plugin):
            raise Waits(f"plugin:{plugin.manifest.id}")
        if not self._loads.store(Load.of(turn, plugin, nonce)):
            raise Stale
        by_name = {draft.name: draft for draft in drafts}
        prompt = invoke_prompt(tuple(contracts.values()), tuple(by_name), withheld)
        reply = self._ask(turn, outcome, prompt, replace(situation, plugin=plugin.manifest.id, nonce=nonce))
        if isinstance(reply, str):
            return self._chat(outcome, reply)
        try:
            invocation = Invocation(**reply.arguments)
            if any((offer.plugin, offer.action) == (invocation.plugin, invocation.action) for offer in withheld):
                return outcome.tell(NOT_ALLOWED)
            contract, named = contracts[invocation.action], by_name[invocation.revises] if invocation.revises else None
        except (ValidationError, KeyError):
            raise InvalidInput from None

        authority = self._check(turn, contract, invocation)
        if not contract.allows(authority):
            return outcome.tell(NOT_ALLOWED)
        outcome.consumes_load = True
        catalog, last = self._registry.catalog(authority), situation.said[-1]
        asked_at = datetime.datetime.combine(last.day, last.time, ZoneInfo(turn.timezone))
        host = PluginCaller.of(self._hosting, turn, asked_at, catalog, self._todos_of(turn.person_id))
        fields = _without_nulls(invocation.input, contract)
        revised = find_revised(drafts, named, contract, fields)
        return _act(Drafting(turn, outcome, catalog, host), situation.said, contract, fields, revised)

    def _check(self, turn: Turn, contract: Contract, invocation: Invocation) -> Authority:
        """Before any plugin code runs. Returns the person's standing as it is now."""
        claimed = Load.of(turn, contract.plugin, storable(invocation.load_nonce))
        checked = self._loads.check(replace(claimed, plugin=storable(invocation.plugin)))
        if not checked.is_current:
            raise Stale
        # The plugin may also have been updated between the calls.
        if not checked.matches or contract.hash not in self._registry.contracts:
            raise InvalidInput
        return checked.authority

    def _ask(self, turn: Turn, outcome: TurnOutcome, prompt: Prompt, situation: Situation) -> ToolCall | str:
        request, receipt = self._context.build(turn, prompt, situation)
        receipt |= {"provider": self._provider.name, "model": self._provider.model}
        outcome.calls.append(receipt)
        started = time.monotonic()
        try:
            return self._provider.ask(request)
        finally:
            receipt["milliseconds"] = round(1000 * (time.monotonic() - started))

    def _chat(self, outcome: TurnOutcome, text: str) -> None:
        """A model's words are set apart, so that they cannot pass for a preview or a result."""
        if self._provider.name == BUILT_IN:
            return outcome.tell(text)
        text = storable(text)
        if re.fullmatch(r"\[[^\[\]]*\]", text.strip()):  # It has copied one of our notes, in place of a call.
            raise InvalidInput
        words = " ".join(re.findall(r"\w+", text.casefold()))
        titles = (contract.action.success.casefold() for contract in self._registry.contracts.values())
        if any(" " in title and title in words for title in titles):
            return outcome.tell(FALSE_CLAIM)
        outcome.say(Message(quote=text, note=ONLY_CHAT))
        return outcome.note(shorten(text, LONGEST_REMEMBERED_REPLY))


def _visible(catalog: Catalog) -> Catalog:
    return {
        plugin: visible
        for plugin, contracts in catalog.items()
        if (visible := {name: contract for name, contract in contracts.items() if not contract.action.hidden})
    }


def _without_nulls(input: dict[str, Any], contract: Contract) -> dict[str, Any]:
    """Models often write null for a field that they mean to leave out."""
    known = contract.action.schema["properties"]
    return {name: value for name, value in input.items() if value is not None or name not in known}


def _act(
    drafting: Drafting, said: Sequence[Said], contract: Contract, fields: dict[str, Any], revised: Draft | None
) -> None:
    # Whatever the model returned, a time is never dropped in silence.
    clock_time = find_clock_time("\n".join(message.text for message in said)) if contract.action.date_only else None
    if revised is None:
        # A correction that names nothing, right after an approval, was most likely meant for what was approved.
        names_nothing = not fields.keys() & set(contract.action.schema.get("required", ()))
        is_afterthought = contract.action.operation == "update" and drafting.turn.latest_draft_state == "submitted"
        lead = "What you approved cannot be called back, but it can be changed." * (names_nothing and is_afterthought)
        drafting.call(contract.plugin.manifest.id, contract.action.name, fields, clock_time, lead)
    elif revised.state == "submitted":
        drafting.outcome.tell(TOO_LATE)
    else:
        draft = revise(revised, contract, fields)
        drafting.advance(replace(draft, clock_time=clock_time or draft.clock_time), contract)
