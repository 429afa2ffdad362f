"""The host services that do not depend on which service is calling, and the calling of hooks."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import orjson

from sayso.accounts import uses_account
from sayso.actions import Person
from sayso.calls import Context, Fields
from sayso.errors import NoReply, NotGranted, Refused
from sayso.hashes import hash_json
from sayso.hooks import MAY_WRITE, Event
from sayso_shared.db.database import Begin
from sayso_shared.logs import log
from sayso_shared.plugin_host.adapters.hooks import RegisteredHook
from sayso_shared.plugin_host.attachments import read_attachment
from sayso_shared.plugin_host.contracts import Contract, RegisteredPlugin
from sayso_shared.plugin_host.http import PluginHttp
from sayso_shared.plugin_host.open_account import NO_ACCOUNT, Accounts, OpenAccount
from sayso_shared.plugin_host.programs import PluginPrograms
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.redaction import redact

LOG_BYTES_A_MINUTE = 16_384
BROKEN_GUARD = "A check that has to pass is not working, so I cannot go ahead. An admin needs to look at it."

Secrets = Callable[[RegisteredPlugin], Mapping[str, Any]]
"""A function that returns a plugin's secret settings."""


class PluginLog:
    """The `Log` host service, which writes a plugin's lines to Sayso's log, up to a limit for each minute."""

    def __init__(self, plugin: str) -> None:
        self._plugin, self._minute, self._left = plugin, -1, 0

    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._left = minute, LOG_BYTES_A_MINUTE
        had_room = self._left >= 0
        self._left -= len(orjson.dumps([event, details])) + 100  # The rest of a line takes about that many bytes.
        if self._left >= 0:
            log.info("plugin_log", plugin=self._plugin, said=event, details=redact(details or {}))
        elif had_room:
            log.warning("plugin_log_full", plugin=self._plugin)


class Services:
    """One call's `Http`, `Programs`, `Attachments` and `Secrets`. Without `before_write` they only read."""

    def __init__(
        self,
        hosting: "Hosting",
        plugin: RegisteredPlugin,
        before_write: Callable[[], None] | None,
        account: OpenAccount,
        person_id: int,
    ) -> None:
        self._person_id = person_id
        self._hosting, self._plugin = hosting, plugin
        # A method would make this and `http` refer to each other, and so wait for the garbage collector.
        self.secrets = lambda: {**hosting.secrets(plugin), **account.secrets}
        self.http = PluginHttp(plugin.manifest.apis, plugin.settings, self.secrets, before_write)
        self.programs = PluginPrograms(plugin.manifest.programs, before_write)

    def read(self, name: str) -> bytes:
        with self._hosting.begin() as connection:
            content = read_attachment(connection, self._plugin.manifest.id, self._person_id, name)
        if content is None:
            raise NotGranted("There is no such attachment.")
        return content

    def by_name(self) -> dict[str, object]:
        """Return the services by their names. `Secrets` is for the host's own MCP client: no plugin can ask for it."""
        logs = self._hosting.log_of(self._plugin.manifest.id)
        return {"Http": self.http, "Programs": self.programs, "Attachments": self, "Log": logs, "Secrets": self.secrets}


class Hosting:
    """Gives plugins their host services, and calls their hooks and commands."""

    def __init__(
        self,
        registry: Registry,
        begin: Begin,
        secrets: Secrets,
        accounts: Accounts | None = None,
    ) -> None:
        self.registry, self.begin, self.secrets = registry, begin, secrets
        self.accounts = accounts
        """People's accounts, or None where nothing is run for a person."""
        self._logs: dict[str, PluginLog] = {}

    def log_of(self, plugin: str) -> PluginLog:
        return self._logs.get(plugin) or self._logs.setdefault(plugin, PluginLog(plugin))

    def services(
        self,
        plugin: RegisteredPlugin,
        before_write: Callable[[], None] | None = None,
        account: OpenAccount = NO_ACCOUNT,
        person_id: int = 0,
    ) -> Services:
        """Return the services of one call. One that is for nobody, such as a hook's, reads nobody's own files."""
        return Services(self, plugin, before_write, account, person_id)

    def account(self, contract: Contract, person_id: int) -> OpenAccount:
        """Return the person's account for this action's plugin. Nothing is read unless the action uses it."""
        if self.accounts and uses_account(contract.plugin.manifest, contract.action):
            return self.accounts.read(contract.plugin, person_id)
        return NO_ACCOUNT

    def call(
        self,
        hook: RegisteredHook,
        method: str,
        person: Person,
        event: Event | None = None,
        fields: Fields | None = None,
    ) -> Any:
        """Call one hook or command, and return its result. A hook that comes before an approval can only read."""
        services = self.services(hook.plugin, (lambda: None) if method in MAY_WRITE else None).by_name()
        context = Context(person, hook.plugin.settings, event=event)
        return hook.plugin.calls.other(hook.action.name, method, fields or {}, context, services)

    def transform(self, person: Person, event: Event, person_id: int, accepts: Callable[[Fields], bool]) -> Fields:
        """Return the input after every transform whose result `accepts` takes.

        `accepts` raises for a malformed result, which then counts as a failure of that hook.
        """

        def apply(hook: RegisteredHook) -> None:
            nonlocal event
            if (changed := self.call(hook, "transform", person, event)) is None:
                return
            if accepts(changed):
                event = replace(event, input=changed)
            else:
                log.warning("transform_skipped", plugin=hook.plugin.manifest.id, hook=hook.action.name)

        self._run_hooks("transform", event, person_id, apply)
        return event.input

    def guard(self, person: Person, event: Event) -> None:
        """Ask every guard about a proposal, and raise Refused if one refuses it, fails or is missing."""
        if self.registry.lacks_a_guard:
            raise Refused(BROKEN_GUARD)
        for hook in self.registry.hooks("guard"):
            try:
                self.call(hook, "guard", person, event)
            except Refused as veto:
                raise Refused(str(veto)) from None
            except Exception as error:
                log.warning("guard_failed", plugin=hook.plugin.manifest.id, error=error)
                raise Refused(BROKEN_GUARD) from None

    def observe(self, person: Person, event: Event, person_id: int) -> None:
        """Tell every observer how an approved action has ended."""
        self._run_hooks("observe", event, person_id, lambda hook: self.call(hook, "observe", person, event))

    def _run_hooks(self, method: str, event: Event, person_id: int, run: Callable[[RegisteredHook], object]) -> None:
        """Run each hook that is not disabled for this person and action, and go on past any that fails."""
        for hook in self.registry.hooks(method):
            failures = hook.plugin.hook_failures[hook.action.name, method, event.plugin, event.action]
            if failures.is_disabled_for(person_id):
                continue
            try:
                run(hook)
            except Exception as error:
                if not isinstance(error, Refused | NoReply):  # A service that is away does not make it broken.
                    failures.add(person_id, hash_json(event.input), hung=isinstance(error, TimeoutError))
                what = "hook_disabled" if failures.is_disabled_for(person_id) else "hook_failed"
                log.warning(what, plugin=hook.plugin.manifest.id, hook=hook.action.name, error=error)
            else:
                failures.clear()
