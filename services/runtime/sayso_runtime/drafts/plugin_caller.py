"""Calls a plugin's read-only methods, with the host services that they may ask for."""

import contextlib
import datetime
from collections.abc import Callable, Sequence
from dataclasses import field, replace
from typing import Any, Self

from sqlalchemy import Connection

from sayso.accounts import find_lacking, without_secrets
from sayso.actions import Answer, Person
from sayso.calls import Context, Fields, Place, Prepared, Question, Services
from sayso.errors import NoReply, Refused, ReplyTooLarge, TryLater
from sayso.hooks import Event
from sayso.host import TodoReader
from sayso.http_rules import NO_ADDRESS
from sayso.recovery import asked_delay, word_refusal
from sayso.todos import Ring, Todo, TodoList
from sayso_runtime.team import StoredTeam
from sayso_runtime.turns.turn import Turn
from sayso_shared.plugin_host.contracts import Catalog, Contract, plugin_ids
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.http import lacks_address
from sayso_shared.plugin_host.open_account import OpenAccount
from sayso_shared.plugin_host.programs import MISSING, lacks_programs
from sayso_shared.plugin_host.singles import BoundSingle, ItemRefused, bind_singles, guard_singles
from sayso_shared.records import record
from sayso_shared.todos.store import StoredTodos


@record
class Refusal:
    """Why an action cannot go ahead, in words for the person."""

    reason: str
    is_temporary: bool = False
    """Whether the same input may work later."""
    about: str = ""
    """The person's words that it is about, such as a batch's item or a name that no todo has."""
    link: str = ""
    """The address of Sayso's own with which the reason ends, if it has one."""
    is_veto: bool = False
    """Whether a guard has refused the input, or has failed to judge it."""


PAUSED = Refusal("An admin has paused that. Please ask again later.", is_temporary=True)


@record
class TodosOnDemand:
    """A `TodoReader` that holds no connection while the plugin's own code runs."""

    begin: Callable[[], contextlib.AbstractContextManager[Connection]]
    person_id: int

    def get(self, number: int, *, undated: bool = False) -> Todo | None:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).get(number, undated=undated)

    def get_many(self, numbers: Sequence[int]) -> list[Todo]:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).get_many(numbers)

    def lists(self) -> list[TodoList]:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).lists()

    def search(self, **query: Any) -> tuple[list[Todo], int]:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).search(**query)


@record
class PluginCaller:
    """The caller of plugins on one person's behalf."""

    hosting: Hosting
    person: Person
    todos: TodoReader
    person_id: int
    _accounts: dict[Contract, OpenAccount] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, hosting: Hosting, turn: Turn, asked_at: datetime.datetime, catalog: Catalog, todos: TodoReader) -> Self:
        person = Person(turn.timezone, turn.local(asked_at), plugin_ids(catalog), turn.person_id, turn.name)
        return cls(hosting, person, todos, turn.person_id)

    def account(self, contract: Contract) -> OpenAccount:
        """Return the person's account for this action. It is read once, so that a proposal binds what was previewed."""
        if contract not in self._accounts:
            self._accounts[contract] = self.hosting.account(contract, self.person_id)
        return self._accounts[contract]

    def prepare(self, contract: Contract, fields: Fields) -> Question | Prepared | Refusal:
        """Have the plugin prepare this input, and run the hooks that come before a preview."""
        if refusal := self._check_usable(contract):
            return refusal
        if lacks_programs(contract.plugin.manifest, contract.action):
            return Refusal(MISSING, is_temporary=True)
        if lacks_address(contract.plugin.manifest, contract.action, contract.plugin.settings):
            return Refusal(NO_ADDRESS, is_temporary=True)
        try:
            prepared = self._prepare_and_transform(contract, fields)
        except Refused as refused:
            return _as_refusal(refused)
        except NoReply as error:
            return _unanswered(error)
        if isinstance(prepared, Prepared):
            try:
                self.hosting.guard(self.person, _event(contract, prepared))
            except Refused as veto:  # It is temporary, since quiet hours end and a broken guard gets mended.
                return Refusal(str(veto), is_temporary=True, is_veto=True)
        return prepared

    def find_refused(self, contract: Contract, fields: Fields) -> Sequence[Place]:
        """Return the places of the values that the action refuses."""
        context = Context(self.person, contract.plugin.settings)
        try:
            return contract.plugin.calls.find_refused(contract.action.name, fields, context, {})
        except Refused:  # It is raised again, and shown, when the input is prepared.
            return []

    def check_singles(self, contract: Contract, prepared: Prepared, catalog: Catalog) -> list[BoundSingle] | Refusal:
        """Return the singles of a batch, if each could go ahead alone."""
        try:
            singles = bind_singles(contract, prepared, self.person, catalog)
            for single, own in singles:
                if self.hosting.registry.is_paused(own.plugin):
                    raise ItemRefused(single, PAUSED.reason)
            guard_singles(self.hosting, self.person, singles)
        except ItemRefused as refused:  # The draft is kept, so that the person can take that item out.
            return Refusal(str(refused), is_temporary=True, about=refused.about)
        return singles

    def can_read(self, contract: Contract, fields: Fields) -> bool:
        """Return whether the input is complete, and the person's account has what the read needs."""
        if self._ask_for_account(contract):
            return False
        try:
            return contract.plugin.calls.check(contract.action.name, fields, self._context(contract), {}) is not None
        except Refused:  # It is raised again, and shown, when the read is tried.
            return False

    def read(
        self, contract: Contract, fields: Fields, ring: Ring | None = None, *, is_verbatim: bool = False
    ) -> Question | Answer | Refusal | None:
        """Run a read action and return what it gives, which is None if it has nothing to show."""
        if refusal := self._check_usable(contract):
            return refusal
        context = replace(self._context(contract, ring), is_verbatim=is_verbatim)
        try:
            return contract.plugin.calls.answer(contract.action.name, fields, context, self._services(contract))
        except Refused as refused:
            return _as_refusal(refused)
        except NoReply as error:
            return _unanswered(error)

    def _prepare_and_transform(self, contract: Contract, fields: Fields) -> Question | Prepared:
        def prepare(input: Fields) -> Question | Prepared:
            context = self._context(contract)
            return contract.plugin.calls.prepare(contract.action.name, input, context, self._services(contract))

        def accepts(input: Fields) -> bool:
            return isinstance(prepare(input), Prepared)

        if isinstance(prepared := prepare(fields), Question):
            return prepared
        transformed = self.hosting.transform(self.person, _event(contract, prepared), self.person_id, accepts)
        return prepared if transformed == prepared.content else prepare(transformed)

    def _check_usable(self, contract: Contract) -> Refusal | None:
        """Return a refusal if the plugin is paused, or the person's account lacks something."""
        return PAUSED if self.hosting.registry.is_paused(contract.plugin) else self._ask_for_account(contract)

    def _ask_for_account(self, contract: Contract) -> Refusal | None:
        """Return a refusal that leads to the person's page, if the action needs something that they have not given."""
        manifest, accounts = contract.plugin.manifest, self.hosting.accounts
        if not (manifest.account_schema and accounts):
            return None
        if not (lacking := find_lacking(manifest, contract.action, self.account(contract).given)):
            return None
        apis, settings = manifest.apis, contract.plugin.settings
        if any(api.secret in lacking for api in apis) and not any(api.address(settings) for api in apis):
            return Refusal(NO_ADDRESS, is_temporary=True)  # A secret given now would be dropped once there is one.
        needs, link = " and ".join(name.replace("_", " ") for name in lacking), accounts.page(manifest.id)
        reason = f"That needs your own {needs}. Never write a secret in this chat; fill in this page instead:\n{link}"
        return Refusal(reason, is_temporary=True, link=link)

    def _context(self, contract: Contract, ring: Ring | None = None) -> Context:
        plugin = contract.plugin
        if not plugin.manifest.account_schema:
            return Context(self.person, plugin.settings, ring)
        account = without_secrets(plugin.manifest.account_schema, self.account(contract).settings)
        return Context(self.person, plugin.settings, ring, account=account)

    def _services(self, contract: Contract) -> Services:
        services = self.hosting.services(contract.plugin, account=self.account(contract), person_id=self.person_id)
        return services.by_name() | {"TodoReader": self.todos, "Team": StoredTeam(self.hosting.begin, self.person_id)}


def _unanswered(error: NoReply) -> Refusal:
    """Return the refusal for a request that got no usable response. Before an approval, it can have changed nothing."""
    if isinstance(error, ReplyTooLarge):
        return Refusal(str(error))
    return Refusal("The service gave no answer that I could read.", is_temporary=True)


def _as_refusal(refused: Refused) -> Refusal:
    """Return a plugin's refusal as the person is told it, with when to ask again if it names a delay."""
    return Refusal(word_refusal(refused, asked_delay(refused, None)), isinstance(refused, TryLater), refused.about)


def _event(contract: Contract, prepared: Prepared) -> Event:
    return Event(contract.plugin.manifest.id, contract.action.name, prepared.content)
