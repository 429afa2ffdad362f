"""`sayso.testing.Host`, by itself and beside a real Sayso."""

import re
import runpy
from string import Template

import pytest

from sayso import Event, NoReply, NotGranted, Refused, Unreachable
from sayso.testing import Host, reply
from sayso_cli.kit.scaffolding import DEFINITION
from tests.fakes.server import HangUp, Server, answer
from tests.kit.plugins import write_plugin
from tests.kit.waiting import until

NEW = Template(DEFINITION).substitute(id="hello", name="Hello")
OUTSIDE = """
from sayso import *

class Mine(Settings):
    token: Secret = ""

class Send(Proposal):
    destination, recovery = "there", {recovery!r}
    def preview(self): return Preview("Send", dict())
    def execute(self, http: Http, settings: Mine):
        for _ in range({writes}):
            if http.request("POST", "/things", json=settings.token).status == 400:
                raise Refused("No.")
        return Receipt(dict(), "made")
    def reconcile(self, http: Http):
        return Receipt(dict(), "found") if http.request("GET", "/things").json() else None

class Veto(Hook):
    def guard(self, event: Event, http: Http):
        http.request(event.input["method"], "/things")
        raise Refused(event.action)

class Show(Command):
    name: str
    def run(self, files: Attachments): return files.read(self.name).decode()

apis = [Api("https://example.invalid", secret="token")]
plugin = define_plugin(
    id="x", version="", display_name="", summary="", settings=Mine, apis=apis, actions=[Send, Veto, Show]
)
"""


def load(tmp_path, source):
    return runpy.run_path(str(write_plugin(tmp_path, "x", source) / "__init__.py"))["plugin"]


def outside(tmp_path, *statuses, recovery="operator_reconciliation_only", writes=1, **options):
    """A host whose service answers writes with these statuses and then with 200, and the writes that it carried out."""
    made, statuses = [], iter(statuses)

    def service(request):
        if request.method == "GET":
            return reply(len(made))
        if (status := next(statuses, 200)) is None:
            raise Unreachable
        made.extend([request] * (status == 200))
        return reply(status=status)

    return Host(load(tmp_path, OUTSIDE.format(recovery=recovery, writes=writes)), http=service, **options), made


@pytest.mark.parametrize(
    ("recovery", "interrupt", "state", "effects"),
    [
        ("operator_reconciliation_only", "before", "outcome_unknown", 0),
        ("operator_reconciliation_only", "after", "outcome_unknown", 1),
        ("correlation_lookup", "before", "outcome_unknown", 0),
        ("correlation_lookup", "after", "succeeded", 1),
        ("provider_idempotency", "before", "succeeded", 1),
        ("provider_idempotency", "after", "succeeded", 2),  # It sends no key, which the author's test would show.
    ],
)
def test_an_interrupted_action_follows_its_recovery_mode(tmp_path, recovery, interrupt, state, effects):
    host, made = outside(tmp_path, recovery=recovery)
    outcome = host.approve(draft := host.preview("send"), interrupt=interrupt)
    assert host.approve(draft) is outcome
    assert (outcome.state, len(made)) == (state, effects)


@pytest.mark.parametrize(
    ("statuses", "state"),
    [([400], "failed_safe"), ([200, 400], "outcome_unknown"), ([None] * 4, "succeeded"), ([None] * 5, "failed_safe")],
)
def test_a_refusal_is_believed_only_as_far_as_the_executor_believes_it(tmp_path, statuses, state):
    host, _ = outside(tmp_path, *statuses, writes=2)
    assert host.approve(host.preview("send")).state == state


@pytest.mark.parametrize("interrupt", ["before", "after"])
def test_an_interrupted_todo_is_stored_once(tmp_path, interrupt):
    host = Host(load(tmp_path, NEW))
    host.approve(host.preview("propose_follow_up", who="Jane", date="2031-05-20"), interrupt=interrupt)
    assert len(host.todos) == 1


def test_a_secret_reaches_the_service_but_not_the_plugin(tmp_path):
    host, made = outside(tmp_path, settings={"token": "t0ken"})
    host.approve(host.preview("send"))
    assert [(request.headers, request.json) for request in made] == [({"Authorization": "Bearer t0ken"}, "")]


def test_hooks_and_commands_can_be_called_and_a_guard_can_only_read(tmp_path):
    host, _ = outside(tmp_path, attachments={"note": b"hello"})
    assert host.command("show", name="note") == "hello"
    with pytest.raises(Refused, match="propose_create"):
        host.hook("veto", "guard", Event("todo", "propose_create", {"method": "GET"}))
    with pytest.raises(NotGranted):
        host.hook("veto", "guard", Event("todo", "propose_create", {"method": "POST"}))


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (("reference=todo_id", "reference=None"), "cannot read what the plugin returned"),
        (('"With": self.who,', '"With": [self.who],'), "cannot read what the plugin returned"),
        (('who}", self.date)', 'who}", "soon")'), r"OwnTodos.create\(\) cannot take that date"),
    ],
)
def test_a_value_that_could_not_reach_sayso_fails_the_authors_test(tmp_path, mistake, said):
    host = Host(load(tmp_path, NEW.replace(*mistake)))
    with pytest.raises(AssertionError, match=said):
        host.approve(host.preview("propose_follow_up", who="Jane", date="2031-05-20"))


BOTH = """
import datetime
from dataclasses import replace
from sayso import *

DAY, NINE, ZONE = datetime.date(2031, 5, 20), datetime.time(9), "Europe/Berlin"
NOW = datetime.datetime(2031, 1, 1, tzinfo=datetime.UTC)

class Mine(Settings):
    url: str = ""

class Base(Proposal):
    permission = "plugin:both:use"
    def preview(self) -> Preview: return Preview("Case", {})

class Once(Base):
    "Post."
    destination, recovery = "there", "operator_reconciliation_only"
    case: str
    writes: int
    def execute(self, http: Http) -> Receipt:
        for _ in range(self.writes):
            if error := {400: Refused, 429: TryLater}.get(http.request("POST", f"/{self.case}").status):
                raise error("No.")
        return Receipt({}, "made")

class Again(Once):
    "Post."
    recovery = "provider_idempotency"

class Look(Once):
    "Post."
    recovery = "correlation_lookup"
    def reconcile(self) -> Receipt | None: return Receipt({}, "found")

class Unwatched(Once):
    "Act without the host."
    def execute(self) -> Receipt: raise NoReply if self.writes else Refused("No.")

class Write(Base):
    "Write a todo."
    number: int
    code: str
    def resolve(self, todos: TodoReader) -> Found[tuple[list[Todo], list[TodoList]]]:
        return Found((todos.get_many([self.number, *range(1, 20)]), todos.lists()))
    def execute(self, target, own: OwnReminders, todos: TodoEditor) -> Receipt:
        seen, lists = {todo.number: todo for todo in target[0]}, {each.name: each for each in target[1]}
        made = eval(self.code, globals() | locals() | {"target": seen.get(self.number)})
        shown = {f"#{id}": "Made" for id in made if isinstance(id, str)} if isinstance(made, list) else {}
        return Receipt(shown, "written", [Shortcut("Undo", "undo", {}, target)])

class Undo(Base):
    "Bring back the list Work, and the todo 7."
    def resolve(self) -> Found[tuple[list[Todo], list[TodoList]]]: raise Refused("Only by its button.")
    def execute(self, target, todos: TodoEditor) -> Receipt:
        todos.restore_list(next(each for each in target[1] if each.name == "Work"))
        todos.restore(next(todo for todo in target[0] if todo.number == 7))
        return Receipt({}, "restored")

class Plain(Write):
    "Add a todo, without the right to add a reminder."
    def execute(self, own: OwnTodos) -> Receipt: return Receipt({}, eval(self.code))

class Update(Write):
    "Write a todo, but delete none."
    operation = "update"

class Search(Read):
    "Search in several ways."
    def answer(self, todos: TodoReader) -> Answer:
        queries = [{}, {"done": True}, {"done": None, "skip": 1, "limit": 2}, {"words": ["ILK", "%"]}, {"end": DAY}]
        queries += [{"undated": True}, {"undated": "only"}, {"undated": True, "end": DAY}, {"important": True}]
        queries += [{"undated": True, "list": "CAFE"}, {"words": ["oat"], "notes": True, "undated": True}]
        queries += [{"done": True, "undated": True, "finished_from": DAY.replace(year=2020)}]
        found = [todos.search(**query) for query in queries]
        numbers = [([todo.number for todo in some], total) for some, total in found]
        stored = [replace(todo, id="", finished_at=bool(todo.finished_at)) for todo in todos.get_many([*range(20)])]
        lines = [("Numbers", str(numbers)), ("Lists", str([(each.name, each.open_count) for each in todos.lists()]))]
        return Answer("Found", [*lines, *(("Todo", " ".join(map(str, vars(todo).values()))) for todo in stored)])

plugin = define_plugin(
    id="both", version="1.0.0", display_name="Both", summary="Cases.", instructions="Cases.", settings=Mine,
    apis=[Api(url_setting="url")], actions=[Once, Again, Look, Unwatched, Write, Update, Undo, Plain, Search],
)
"""
# The action, its writes in one try, the service's answers (None is a lost reply), and the outcome.
TRIES = [
    ("once", 1, [400], "failed_safe"),
    ("once", 1, [None], "outcome_unknown"),
    ("once", 1, [429, 200], "succeeded"),
    ("once", 1, [429] * 5, "failed_safe"),
    ("once", 2, [200, 400], "outcome_unknown"),
    ("again", 1, [400], "failed_safe"),
    ("again", 1, [None, 400, 200], "succeeded"),
    ("again", 1, [None] * 5, "outcome_unknown"),
    ("look", 1, [None], "succeeded"),
    ("unwatched", 0, [], "failed_safe"),
    ("unwatched", 1, [], "outcome_unknown"),
]
# The number of the target, and the write.
WRITES = [
    (0, "own.add(Todo('milk', DAY, ZONE, done=True, rings_on=DAY))"),
    (0, "own.add(Todo('Milk 3%', DAY, ZONE, NINE, 'FREQ=DAILY').scheduled(NOW))"),
    (0, "own.add(Todo('early', DAY.replace(day=1), ZONE))"),
    (0, "own.add(Todo('late', DAY.replace(day=30), ZONE))"),
    (0, "own.add(Todo('x' * 501, DAY, ZONE))"),
    (4, "todos.save(target, target.completed(NOW))"),
    (3, "todos.save(target, target.completed(NOW))"),
    (2, "todos.save(target, target.completed(NOW))"),
    (2, "todos.save(target, replace(target, description='Milk 1%', repeat='FREQ=WEEKLY;BYDAY=TU'))"),
    (2, "todos.save(replace(target, rang_on=DAY), replace(target, repeat=None))"),
    (2, "todos.save(target, replace(target, time=None, repeat=None))"),
    (1, "todos.save(replace(target, revision=9), target)"),
    (1, "todos.delete(target)"),
    (0, "[own.add(Todo('tea', None, ZONE, list='Café', note='oat')), own.add(Todo('jam', DAY, ZONE, list='cafe'))]"),
    (0, "[own.add(Todo(name, None, ZONE, list='Work', important=True)) for name in ('plan', 'mail')]"),
    (0, "[own.add(Todo('lost', DAY, ZONE, list='Lost')), todos.delete(replace(seen[5], revision=9))]"),
    (0, "[own.add(Todo('many', DAY, ZONE)) for _ in range(201)]"),
    (0, "own.add(Todo('timed', None, ZONE, NINE))"),
    (5, "todos.save(target, Todo('green tea', None, ZONE, id=target.id, number=5))"),
    (5, "todos.save(target, replace(target, note=None, list='Home'), may_clear=True)"),
    (6, "[todos.rename_list(lists['Café'], 'Shop'), todos.save(target, replace(target, important=True))]"),
    (0, "todos.rename_list(lists['Shop'], 'HOME')"),
    (8, "todos.save(target, target.completed(NOW))"),
    (0, "todos.delete_list(lists['Work'])"),
    (7, "[todos.delete(target), todos.delete_list(lists['Work'])]"),
]


def test_tries_and_recovery_end_as_they_do_in_sayso(sayso, install, tmp_path):
    def statuses():
        return {f"/{case}": list(answers) for case, (_, _, answers, _) in enumerate(TRIES)}

    def pretend(request):
        if (status := pretended[request.url.removeprefix(service.url)].pop(0)) is None:
            raise NoReply
        return reply(status=status)

    def respond(incoming):
        if (status := real[incoming.path].pop(0)) is None:
            raise HangUp
        return answer(status, {})

    pretended, real, chats, expected = statuses(), statuses(), [], [case[-1] for case in TRIES]
    with Server(respond) as service:
        install("both", BOTH, url=service.url)
        host = Host(load(tmp_path, BOTH), settings={"url": service.url}, http=pretend)
        for case, (action, writes, _, state) in enumerate(TRIES):
            assert host.approve(host.preview(action, case=str(case), writes=writes)).state == state, TRIES[case]
            chats.append(chat := sayso.person())
            chat.press(chat.ask("both", action, case=str(case), writes=writes), "Approve")

        def states():
            ids = [chat.id for chat in chats]
            # The pauses between tries are tested with the rules, so none is waited out here.
            waiting = "chat_id = ANY(%s) AND lease_owner IS NULL AND due_at > now()"
            sayso.sql(f"UPDATE attempts SET due_at = now() WHERE {waiting}", ids)
            settled = "SELECT state FROM attempts WHERE chat_id = ANY(%s) AND due_at IS NULL ORDER BY chat_id"
            return [row.state for row in sayso.sql(settled, ids)]

        until(lambda: len(states()) == len(TRIES), explain=sayso.explain)
    assert states() == expected
    assert not any([*pretended.values(), *real.values()])


def test_todos_are_stored_and_found_as_they_are_in_sayso(chat, install, tmp_path):
    def both(action, number, code):
        chat.tap(chat.ask("both", action, number=number, code=code), "Approve")
        result, outcome = chat.last, host.approve(host.preview(action, number=number, code=code))
        assert outcome.state == chat.rows("attempts")[-1].state, code
        assert re.findall("#.*(?=:)", result.text) == list(outcome.receipt.lines if outcome.receipt else ())
        assert stored() == chat.ask("both", "search").literals, code
        return result, outcome

    def stored():
        return [value for _, value in host.answer("search").lines]

    install("both", BOTH)
    host = Host(load(tmp_path, BOTH))
    for number, code in WRITES:
        before = stored()
        result, outcome = both("write", number, code)
    assert [each.name for each in host.lists] == ["Home", "Shop"]

    chat.tap(result, "Undo")
    assert host.tap(outcome.receipt.shortcuts[0]).state == "succeeded"
    assert stored() == chat.ask("both", "search").literals == before

    assert both("update", 2, "todos.delete(target)")[1].state == "failed_safe"
    assert chat.rows("attempts")[-1].receipt == {"code": "not_approved"}
    assert both("plain", 0, "own.add(Todo('ring', DAY, ZONE, NINE))")[1].state == "failed_safe"
    assert chat.rows("attempts")[-1].receipt == {"code": "not_allowed"}
    assert [todo.description for todo in host.todos] == ["Milk 1%", "early", "late", "green tea", "jam", "plan", "mail"]
