"""Stands in for Sayso in a plugin's tests. It needs no server, and keeps to the executor's rules."""

import datetime
import json
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from sayso.actions import HERE, Answer, Attempt, Person, Receipt
from sayso.calls import Calls, Context, Prepared, Question
from sayso.errors import NoReply, NotGranted, Refused, TryLater, Unreachable
from sayso.hooks import Event
from sayso.host import SERVICES, Ran, Reply
from sayso.plugin import Plugin
from sayso.todos import Todo

MOST_TRIES = 5
NOW = datetime.datetime(2030, 1, 7, 9, tzinfo=datetime.UTC)
Interrupt = Literal["before", "after"]
Result = TypeVar("Result", Reply, Ran)


@dataclass(frozen=True)
class Request:
    """What a plugin sent through `Http`, with the secret that the host added."""

    method: str
    url: str
    headers: dict[str, str]
    json: Any
    form: dict[str, str] | None
    params: dict[str, Any] | None


@dataclass(frozen=True)
class Draft:
    """A preview that waits for approval. Its lines are the plugin's own, without any that Sayso would add."""

    title: str
    lines: dict[str, str]
    action: str
    prepared: Prepared
    attempt: Attempt


@dataclass(frozen=True)
class Outcome:
    state: Literal["succeeded", "failed_safe", "outcome_unknown"]
    receipt: Receipt | None = None
    reason: str = ""
    """What the plugin said when it refused."""
    error: Exception | None = field(default=None, compare=False)
    """The last that it raised."""


def reply(body: Any = None, status: int = 200) -> Reply:
    """A reply in JSON, for an `http` function to return."""
    return Reply(status, json.dumps(body))


class Host:
    """One person's Sayso with one plugin. Actions are named in snake case, and their input is JSON, as a model's is.

    `http` plays the outside service, and may raise Unreachable or NoReply. `programs` gets an argv and an input.
    """

    def __init__(
        self,
        plugin: Plugin,
        *,
        settings: Mapping[str, Any] | None = None,
        http: Callable[[Request], Reply] | None = None,
        programs: Callable[[list[str], str], Ran] | None = None,
        todos: Sequence[Todo] = (),
        attachments: Mapping[str, bytes] | None = None,
        timezone: str = "UTC",
        now: datetime.datetime = NOW,
    ) -> None:
        self.plugin, self.http, self.programs, self.attachments = plugin, http, programs, attachments or {}
        self.person = Person(timezone, now.astimezone(ZoneInfo(timezone)), [plugin.manifest.id])
        self.settings = (
            plugin.settings.model_validate(settings or {}).model_dump(mode="json") if plugin.settings else {}
        )
        self.todos: list[Todo] = []
        self.requests: list[Request] = []
        """Those that reached `http`."""
        self.logged: list[tuple[str, dict[str, Any]]] = []
        self._calls, self._actions = Calls(plugin), {action.name: action for action in plugin.manifest.actions}
        self._outcomes: dict[str, Outcome] = {}
        self._numbered = 0
        for todo in todos:
            self._store(None, replace(todo, id=str(uuid.uuid4())))

    def preview(self, action: str, /, **input: Any) -> Draft:
        found = self._start(action, input)
        assert isinstance(found, Prepared), f"Sayso would show no preview, but this: {found}"
        assert found.preview, "preview() must return a Preview."
        attempt = Attempt(str(uuid.uuid4()), self.person.now)
        return Draft(found.preview.title, found.preview.lines, action, replace(found, preview=None), attempt)

    def question(self, action: str, /, **input: Any) -> Question:
        found = self._start(action, input)
        assert isinstance(found, Question), f"Sayso would ask nothing, but show this: {found}"
        return found

    def answer(self, action: str, /, **input: Any) -> Answer | None:
        found = self._start(action, input)
        assert found is None or isinstance(found, Answer), f"Sayso would give no answer, but this: {found}"
        return found

    def approve(self, draft: Draft, *, interrupt: Interrupt | None = None) -> Outcome:
        """`interrupt` cuts the first try off, before or after its effect. A second approval runs nothing."""
        if draft.attempt.key not in self._outcomes:
            self._outcomes[draft.attempt.key] = self._carry_out(draft, interrupt)
        return self._outcomes[draft.attempt.key]

    def repeat(self, draft: Draft) -> Outcome:
        """Execute an approved draft again, as the executor does if it dies before it has stored the result."""
        assert draft.attempt.key in self._outcomes, "Approve the draft first."
        assert self._actions[draft.action].recovery == "provider_idempotency", "Sayso never repeats this action."
        return self._carry_out(draft, None, was_dispatched=True)

    def hook(self, name: str, method: str, event: Event | None = None) -> Any:
        services = _Services(self, may_write=method in ("observe", "install"))
        return self._calls.other(self._offered(name), method, {}, self._context(event=event), services.by_name())

    def command(self, name: str, /, **options: Any) -> Any:
        services = _Services(self, may_write=True)
        return self._calls.other(self._offered(name), "run", options, self._context(), services.by_name())

    def _offered(self, name: str) -> str:
        assert name in self._actions, f"The plugin has no {name!r}, only {', '.join(self._actions)}."
        needed = self._actions[name].requires
        assert not needed or self.settings.get(needed), f"{name} is absent without the setting {needed!r}."
        return name

    def _context(self, **parts: Any) -> Context:
        schemas = (self.plugin.manifest.settings_schema or {}).get("properties", {})
        secret = {name: "" for name, schema in schemas.items() if schema.get("writeOnly")}
        return Context(self.person, self.settings | secret, **parts)

    def _start(self, action: str, input: dict[str, Any]) -> Any:
        is_read = self._actions[self._offered(action)].effect == "read"
        call = self._calls.answer if is_read else self._calls.prepare
        return call(action, input, self._context(), _Services(self).by_name())

    def _carry_out(self, draft: Draft, interrupt: Interrupt | None, was_dispatched: bool = False) -> Outcome:
        action, context = self._actions[draft.action], self._context(attempt=draft.attempt)
        is_outside = action.destination != HERE
        is_watched = not (is_outside and {"Http", "Programs"}.isdisjoint(action.methods["execute"]))
        for tries in range(1, MOST_TRIES + 1):
            cut = interrupt if tries == 1 else None
            services = _Services(self, may_write=is_outside, interrupt=cut)
            try:
                if cut == "before" and not (is_outside and is_watched):
                    raise NoReply
                receipt = self._calls.execute(action.name, draft.prepared, context, services.by_name())
                assert isinstance(receipt, Receipt), "execute() must return a Receipt."
                if cut == "after" and not services.writes:
                    raise NoReply
            except AssertionError:
                raise
            except Exception as raised:
                error = raised
            else:
                if services.change:
                    self._store(*services.change)
                return Outcome("succeeded", receipt)
            is_refusal = isinstance(error, Refused)
            is_own_word = is_refusal and not (services.writes and isinstance(error, Unreachable))
            is_believed = is_own_word and len(services.writes) <= 1 and None not in services.writes
            if was_dispatched or not (is_believed or (is_watched and not services.writes)):
                was_dispatched = True
                if action.recovery != "provider_idempotency":
                    break
            elif is_refusal and not (isinstance(error, TryLater) and tries < MOST_TRIES):
                return Outcome("failed_safe", reason=str(error), error=error)
        return self._look(draft, error) if was_dispatched else Outcome("failed_safe", error=error)

    def _look(self, draft: Draft, error: Exception) -> Outcome:
        found = None
        if self._actions[draft.action].recovery == "correlation_lookup":
            context, services = self._context(attempt=draft.attempt), _Services(self).by_name()
            try:
                found = self._calls.reconcile(draft.action, draft.prepared, context, services)
            except AssertionError:
                raise
            except Exception as raised:
                error = raised
        return Outcome("succeeded", found) if found else Outcome("outcome_unknown", error=error)

    def _store(self, before: Todo | None, after: Todo | None) -> None:
        if after and not before:
            self._numbered += 1
            self.todos.append(replace(after, number=self._numbered))
        elif before:
            place = self.todos.index(before)
            self.todos[place : place + 1] = [after] if after else []


class _Services:
    """One call's host services. Its change to a todo is stored only if the call succeeds."""

    def __init__(self, host: Host, may_write: bool = False, interrupt: Interrupt | None = None) -> None:
        self._host, self._may_write, self._interrupt = host, may_write, interrupt
        self.writes: list[int | None] = []
        self.change: tuple[Todo | None, Todo | None] | None = None

    def by_name(self) -> dict[str, object]:
        return dict.fromkeys(SERVICES, self)

    def request(self, method: str, url: str, *, json: Any = None, form: Any = None, params: Any = None) -> Reply:
        host, is_write = self._host, method not in ("GET", "HEAD")
        apis = {api.address(host.settings): api for api in host.plugin.manifest.apis}
        base = next((base for base in apis if url.startswith(("/", f"{base}/")) or url == base), None)
        climbs = ".." in unquote(url.partition("?")[0]).split("/")
        if not base or climbs or (is_write and not self._may_write):
            raise NotGranted("That address or method is not granted here.")
        api = apis[base]
        headers = {api.header: api.prefix + host.settings[api.secret]} if api.secret else {}
        request = Request(method, base + url.removeprefix(base), headers, json, form, params)

        def send() -> Reply:
            assert host.http, "Pass http= to Host, to play the service."
            host.requests.append(request)
            return host.http(request)

        return self._write(send) if is_write else send()

    def run(self, argv: list[str], input: str = "") -> Ran:
        if not (self._may_write and argv and argv[0] in self._host.plugin.manifest.programs):
            raise NotGranted("That program is not granted here.")
        programs = self._host.programs
        assert programs, "Pass programs= to Host, to play the program."
        return self._write(lambda: programs(argv, input))

    def _write(self, send: Callable[[], Result]) -> Result:
        interrupt, self._interrupt = self._interrupt, None
        self.writes.append(None)
        if interrupt == "before":
            raise NoReply
        try:
            result = send()
        except Unreachable:
            self.writes.pop()
            raise
        if interrupt == "after":
            raise NoReply
        self.writes[-1] = result.status
        return result

    def read(self, name: str) -> bytes:
        if name not in self._host.attachments:
            raise NotGranted("There is no such attachment.")
        return self._host.attachments[name]

    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        self._host.logged.append((event, details or {}))

    def get(self, number: int) -> Todo | None:
        return next((todo for todo in self._host.todos if todo.number == number), None)

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
    ) -> tuple[list[Todo], int]:
        found = [
            todo
            for todo in sorted(self._host.todos, key=lambda todo: todo.due, reverse=bool(done))
            if all(word.casefold() in todo.description.casefold() for word in words)
            and (start or todo.due) <= todo.due <= (end or todo.due)
            and done in (None, todo.done)
        ]
        return found[skip : skip + limit], len(found)

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self._host.person.timezone))

    def add(self, reminder: Todo) -> str:
        self._note(None, added := replace(reminder, id=str(uuid.uuid4())))
        return added.id

    def save(self, before: Todo, after: Todo) -> Todo:
        self._note(before, saved := replace(after, revision=before.revision + 1))
        return saved

    def delete(self, todo: Todo) -> None:
        self._note(todo, None)

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(todo, todo)

    def _note(self, before: Todo | None, after: Todo | None) -> None:
        assert not self.change, "One proposal makes one write."
        if before and before not in self._host.todos:
            raise Refused("The todo has changed since its preview.")
        self.change = before, after
