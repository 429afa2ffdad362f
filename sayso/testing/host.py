"""The stand-in for the runtime and the executor: previews, approvals, tries and recovery."""

import datetime
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic_core import to_jsonable_python

from sayso import recovery
from sayso.account_writes import AccountWriter, AccountWrites, account_services
from sayso.accounts import ACCOUNT_CHANGED, find_lacking, uses_account, without_secrets
from sayso.actions import HERE, Answer, Attempt, Person, Preview, Receipt, Shortcut
from sayso.calls import Calls, Context, Prepared, Question, Services
from sayso.errors import NoReply, Refused
from sayso.hooks import MAY_WRITE, Event
from sayso.host import Ran, Reply
from sayso.plugin import Plugin
from sayso.sizes import cut_answer, cut_preview, cut_question, cut_receipt
from sayso.stale import REASONS
from sayso.testing.crossing import CopyingService, checked
from sayso.testing.outside import Interrupt, OutsideServices
from sayso.testing.todos import TodosInMemory, covers_writes
from sayso.testing.world import Request, World
from sayso.todos import Todo, TodoList
from sayso.writes import NewTodo, TodoWriter, Write, writing_services

NOW = datetime.datetime(2030, 1, 7, 9, tzinfo=datetime.UTC)

Shown = TypeVar("Shown", Answer, Preview, Question, Receipt)


@dataclass(frozen=True)
class Draft:
    """A preview that waits for approval. Its lines are the plugin's own, without any that Sayso would add."""

    title: str
    lines: dict[str, str]
    action: str
    prepared: Prepared
    attempt: Attempt
    account: dict[str, Any] = field(default_factory=dict, repr=False)
    """The person's account as it was when the preview was drawn."""
    baseline: dict[str, Any] = field(default_factory=dict, repr=False)
    """For each event in the plugin's `stale_on`, the value that the event would change."""


@dataclass(frozen=True)
class Outcome:
    """The way in which an approved draft ended."""

    state: Literal["succeeded", "failed_safe", "outcome_unknown"]
    receipt: Receipt | None = None
    reason: str = ""
    """The words with which the action was refused, if it was."""
    error: Exception | None = field(default=None, compare=False)
    """The last exception that the plugin raised, if the action did not succeed."""


class Host(World):
    """One person's Sayso with one plugin. Actions are named in snake case, and their input is JSON, as a model's is.

    `http` plays the outside service, and may raise Unreachable or NoReply. `programs` gets an argv and an input.
    """

    def __init__(
        self,
        plugin: Plugin,
        *,
        settings: Mapping[str, Any] | None = None,
        account: Mapping[str, Any] | None = None,
        http: Callable[[Request], Reply] | None = None,
        programs: Callable[[list[str], str], Ran] | None = None,
        todos: Sequence[Todo] = (),
        lists: Sequence[str] = (),
        attachments: Mapping[str, bytes] | None = None,
        timezone: str = "UTC",
        now: datetime.datetime = NOW,
    ) -> None:
        person = Person(timezone, now.astimezone(ZoneInfo(timezone)), [plugin.manifest.id], id=1, name="Ada")
        values = plugin.settings.model_validate(settings or {}).model_dump(mode="json") if plugin.settings else {}
        super().__init__(plugin, person, values, http, programs, attachments or {})
        if plugin.account and account is not None:
            self.account = plugin.account.model_validate(account).model_dump(mode="json")
        self._calls, self._actions = Calls(plugin), {action.name: action for action in plugin.manifest.actions}
        self.waits: list[float] = []
        """The seconds that Sayso would have waited before each further try."""
        self._outcomes: dict[str, Outcome] = {}
        self._todos = TodosInMemory(self)
        for name in lists:
            self._todos.find_or_make_list(name)
        for todo in todos:
            self._todos.insert(replace(todo, id=str(uuid.uuid4())))

    @property
    def lists(self) -> list[TodoList]:
        """The person's lists: those that the host began with, and any that a todo has named."""
        return self._todos.lists()

    def preview(self, action: str, /, **input: Any) -> Draft:
        """Return the draft that Sayso would show for this input. Fail the test if it would show none."""
        found = self._start(action, input)
        assert isinstance(found, Prepared), f"Sayso would show no preview, but this: {found}"
        assert found.preview, "preview() must return a Preview."
        again = checked(Calls.preview, self._calls.preview(action, found, self._context(), {}))
        assert again == found.preview, "preview() reads differently each time, so Sayso would not run what is approved."
        attempt, shown = Attempt(str(uuid.uuid4()), self.person.now), self._shown(cut_preview, found.preview)
        return Draft(
            shown.title,
            shown.lines,
            action,
            replace(found, preview=None),
            attempt,
            dict(self.account),
            self._baseline(),
        )

    def question(self, action: str, /, **input: Any) -> Question:
        """Return the question that Sayso would ask about this input. Fail the test if it would ask none."""
        found = self._start(action, input)
        assert isinstance(found, Question), f"Sayso would ask nothing, but show this: {found}"
        return self._shown(cut_question, found)

    def answer(self, action: str, /, **input: Any) -> Answer | None:
        """Run a read action and return its answer. Fail the test if Sayso would ask or preview instead."""
        found = self._start(action, input)
        assert found is None or isinstance(found, Answer), f"Sayso would give no answer, but this: {found}"
        return found and self._shown(cut_answer, found)

    def approve(self, draft: Draft, *, interrupt: Interrupt | None = None) -> Outcome:
        """Carry the draft out, with any further tries and lookups, and return its outcome.

        `interrupt` cuts the first try off, before or after its effect. A second approval runs nothing, and nor
        does that of a draft that has gone stale.
        """
        if draft.attempt.key not in self._outcomes:
            self._outcomes[draft.attempt.key] = self._refuse_if_stale(draft) or self._carry_out(draft, interrupt)
        return self._outcomes[draft.attempt.key]

    def tap(self, shortcut: Shortcut) -> Outcome:
        """Carry out a shortcut that has a target, such as an Undo, and return its outcome."""
        assert shortcut.target is not None, "A shortcut with no target gets a preview, so call preview()."
        action = self._actions[self._offered(shortcut.action)]
        assert not uses_account(self.plugin.manifest, action), "With an account it gets a preview, so call preview()."
        assert not self.plugin.manifest.stale_on, "With stale_on it gets a preview, so call preview()."
        content = self._calls.check(action.name, shortcut.input, self._context(), {})
        assert content is not None, "The shortcut's input is not complete, so Sayso would leave the button out."
        prepared = Prepared(content, to_jsonable_python(shortcut.target))
        return self.approve(Draft("", {}, shortcut.action, prepared, Attempt(str(uuid.uuid4()), self.person.now)))

    def repeat(self, draft: Draft) -> Outcome:
        """Execute an approved draft again, as the executor does if it dies before it has stored the result."""
        assert draft.attempt.key in self._outcomes, "Approve the draft first."
        assert recovery.may_repeat(self._actions[draft.action], tries=2), "Sayso never repeats this action."
        return self._carry_out(draft, None, is_dispatched=True)

    def hook(self, name: str, method: str, event: Event | None = None) -> Any:
        """Call a method of the hook `name`, such as "guard", and return its result."""
        return self._other(name, method, {}, event)

    def command(self, name: str, /, **options: Any) -> Any:
        """Run one of the plugin's commands, and return what it would print."""
        return self._other(name, "run", options)

    def _shown(self, cut: Callable[[Shown], Shown], result: Shown) -> Shown:
        """Return the result as Sayso shows it. A built-in plugin, known by its core permissions, is not cut."""
        own = "", f"plugin:{self.plugin.manifest.id}:use"
        shown = cut(result) if all(action.permission in own for action in self._actions.values()) else result
        # What needed no cut stays equal to what the plugin made, tuples included.
        return result if to_jsonable_python(shown) == to_jsonable_python(result) else shown

    def _baseline(self) -> dict[str, Any]:
        present = {
            "settings": dict(self.settings),
            "account": dict(self.account),
            "timezone": self.person.timezone,
            "success": sum(outcome.state != "failed_safe" for outcome in self._outcomes.values()),
        }
        return {event: present[event] for event in self.plugin.manifest.stale_on}

    def _refuse_if_stale(self, draft: Draft) -> Outcome | None:
        present = self._baseline()
        for event, reason in sorted(REASONS.items()):
            if draft.baseline.get(event) != present.get(event):
                return Outcome("failed_safe", reason=reason)
        return None

    def _offered(self, name: str) -> str:
        assert name in self._actions, f"The plugin has no {name!r}, only {', '.join(self._actions)}."
        needed = self._actions[name].requires
        assert not needed or self.settings.get(needed), f"{name} is absent without the setting {needed!r}."
        given = [name for name, value in self.account.items() if value != ""]
        lacking = find_lacking(self.plugin.manifest, self._actions[name], given)
        assert not lacking, f"Sayso would ask the person for their {', '.join(lacking)}; pass account= to Host."
        return name

    def _context(self, draft: Draft | None = None, event: Event | None = None) -> Context:
        manifest = self.plugin.manifest
        settings = without_secrets(manifest.settings_schema, self.settings)
        account = without_secrets(manifest.account_schema, draft.account if draft else self.account)
        return Context(self.person, settings, attempt=draft.attempt if draft else None, event=event, account=account)

    def _services(self, outside: OutsideServices, writers: Services | None = None) -> Services:
        others = dict.fromkeys(["Http", "Programs", "Attachments", "Log"], outside)
        return {
            name: CopyingService(name, each)
            for name, each in {"TodoReader": self._todos, **(writers or {}), **others}.items()
        }

    def _start(self, action: str, input: dict[str, Any]) -> Any:
        method = Calls.answer if self._actions[self._offered(action)].effect == "read" else Calls.prepare
        return checked(
            method, method(self._calls, action, input, self._context(), self._services(OutsideServices(self)))
        )

    def _other(self, name: str, method: str, fields: dict[str, Any], event: Event | None = None) -> Any:
        services = self._services(OutsideServices(self, may_write=method in MAY_WRITE))
        result = self._calls.other(self._offered(name), method, fields, self._context(event=event), services)
        return checked(Calls.other, result)

    def _carry_out(self, draft: Draft, interrupt: Interrupt | None, is_dispatched: bool = False) -> Outcome:
        """Try the action until it has an outcome, as the executor does, but without waiting between tries."""
        action, tries, waited = self._actions[draft.action], 1, datetime.timedelta()
        secrets = [name for name, field in self.plugin.manifest.account_fields.items() if field.get("writeOnly")]
        has_other_secrets = any(self.account.get(name) != draft.account.get(name) for name in secrets)
        if has_other_secrets and uses_account(self.plugin.manifest, action):
            return Outcome("outcome_unknown") if is_dispatched else _refused(Refused(ACCOUNT_CHANGED))
        while recovery.may_try(tries):
            outside = OutsideServices(self, may_write=action.destination != HERE, interrupt=interrupt)
            try:
                return self._try_action(draft, outside, interrupt)
            except AssertionError:
                raise
            except Exception as raised:
                error = raised
            is_dispatched = recovery.is_dispatched_after(
                error, outside.effects, was_dispatched=is_dispatched, ran_unwatched=recovery.is_unwatched(action)
            )
            delay = recovery.asked_delay(error, outside.retry_after)
            match recovery.decide_after_error(
                action, error, tries, is_dispatched=is_dispatched, delay=delay, since_approval=waited
            ):
                case "try_again":
                    self.waits.append(recovery.seconds_to_next_try(tries, delay))
                    waited += datetime.timedelta(seconds=self.waits[-1])
                    tries, interrupt = tries + 1, None
                case "refused":
                    return _refused(error, delay)
                case "invalid":
                    break
                case "unknown":
                    return self._look_up_outcome(draft, error)
        return Outcome("failed_safe", error=error)

    def _try_action(self, draft: Draft, outside: OutsideServices, interrupt: Interrupt | None) -> Outcome:
        action, writer = self._actions[draft.action], TodoWriter(uuid.uuid4(), self.person.timezone)
        if interrupt == "before" and (action.destination == HERE or recovery.is_unwatched(action)):
            raise NoReply
        account_writer = AccountWriter(self.plugin.manifest, action, lambda: (self.attachments, self.own_attachments))
        writers = writing_services(writer) | account_services(account_writer)
        context, services = self._context(draft), self._services(outside, writers)
        receipt = self._calls.execute(action.name, draft.prepared, context, services)
        assert isinstance(receipt, Receipt), "execute() must return a Receipt."
        receipt = self._shown(cut_receipt, checked(Calls.execute, receipt))
        if interrupt == "after" and not outside.effects:
            raise NoReply
        if not covers_writes(draft.prepared.target, action, writer.writes):
            return _refused(Refused("The proposal's target, operation or services do not cover that change."))
        if not self._todos.write(writer.writes):
            return _refused(Refused("A todo or its list has changed since its preview."))
        self._store(account_writer.writes)
        return Outcome("succeeded", _with_numbers(receipt, writer.writes, self.todos))

    def _store(self, writes: AccountWrites) -> None:
        self.account = {name: value for name, value in (self.account | writes.settings).items() if value is not None}
        files = self.own_attachments | writes.attachments
        self.own_attachments = {name: content for name, content in files.items() if content is not None}

    def _look_up_outcome(self, draft: Draft, error: Exception) -> Outcome:
        for _ in recovery.lookup_seconds(self._actions[draft.action]):
            context, services = self._context(draft), self._services(OutsideServices(self))
            try:
                if found := self._calls.reconcile(draft.action, draft.prepared, context, services):
                    return Outcome("succeeded", self._shown(cut_receipt, checked(Calls.reconcile, found)))
            except AssertionError:
                raise
            except Exception as raised:
                error = raised
        return Outcome("outcome_unknown", error=error)


def _with_numbers(receipt: Receipt, writes: Sequence[Write], todos: Sequence[Todo]) -> Receipt:
    """Return the receipt as it is shown, in which a # before a new todo's id has become its short number."""
    added, lines = {write.id for write in writes if isinstance(write, NewTodo)}, receipt.lines
    for todo in (todo for todo in todos if todo.id in added):
        named = f"#{todo.id}", f"#{todo.number}"
        lines = {label.replace(*named): str(value).replace(*named) for label, value in lines.items()}
    return replace(receipt, lines=lines)


def _refused(error: Exception, delay: float = 0) -> Outcome:
    return Outcome("failed_safe", reason=recovery.word_refusal(error, delay), error=error)
