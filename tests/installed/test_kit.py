"""What an author meets: the build, its errors, and the stand-in for Sayso."""

import runpy
import subprocess
import sys
from string import Template

import pytest

from cli.kit import building
from cli.kit.scaffolding import DEFINITION, scaffold
from sayso import Event, NotGranted, Refused, Unreachable, testing
from sayso.testing import Host, reply
from services.executor import executing
from shared.errors import OperatorError
from shared.installed.archives import read_archive
from tests.kit.installation import SAYSO
from tests.kit.plugins import build_plugin, write_plugin

NEW = Template(DEFINITION).substitute(id="hello", name="Hello")
WHO, END = '    who: Line = ask("With whom?", max_length=100)', "    actions=[ProposeFollowUp],\n)"
SECRET = "import sayso\nclass Mine(sayso.Settings):\n    token: sayso.Secret\nplugin = define_plugin(settings=Mine,"
RESOLVE = "    def resolve(self) -> str: ...\n    def preview("
# What the error says, and the edit to a new plugin that causes it.
MISTAKES = {
    "has no annotation on todos": ("todos: OwnTodos", "todos"),
    "write `success = ...`": ("success =", "success: str ="),
    "check the spelling of a class attribute": ("permission =", "permision ="),
    "use str, int": (WHO, "    who: type(ask)"),
    "extra='forbid'": (WHO, "    who: dict"),
    "is async: write a plain `def`": ("def execute", "async def execute"),
    "write `-> Preview`": ("-> Preview", "-> str"),
    "needs `self`": ("preview(self)", "preview()"),
    "write `-> Found[YourType]`": ("    def preview(", RESOLVE),
    'write `token: Secret = ""`': ("plugin = define_plugin(", SECRET),
    "end it with plugin = define_plugin": ("plugin = define", "mine = define"),
    'write id="hello"': ('id="hello"', 'id="hi"'),
    "write `from sayso import Preview`": ("Preview, ", ""),
    "pip install --target hello/vendor": ("from sayso", "import httpx\nfrom sayso"),
    "hello/__init__.py:6 is not valid Python": ("(Proposal):", "(Proposal)"),
    "must have permission = 'plugin:hello:use'": ("plugin:hello:use", "todo:create:self"),
    "needs a recovery mode": ("command =", 'destination = "there"\n    command ='),
    'write activation_hints=["..."]': ('["follow up with"]', '"follow"'),
    "write class ProposeFollowUp(Proposal)": ("(Proposal):", ":"),
    "write actions=[ProposeFollowUp]": ("[ProposeFollowUp]", "ProposeFollowUp"),
    "apis=[Api(": ("actions=", 'apis=["https://example.invalid"], actions='),
    "pass settings=YourSettings": ("actions=", "settings=dict, actions="),
    "without ()": ("[ProposeFollowUp]", '[ProposeFollowUp(who="a", date=__import__("datetime").date.max)]'),
    "a field of a Settings class": (END, f"{END}\nimport os\nos.environ['PATH']"),
    "ends the process": (END, f"{END}\nraise SystemExit"),
}


@pytest.mark.parametrize("advice", MISTAKES)
def test_a_mistake_gets_an_error_that_says_what_to_write(tmp_path, advice):
    with pytest.raises(OperatorError) as error:
        build_plugin(tmp_path, "hello", NEW.replace(*MISTAKES[advice], 1))
    assert advice in str(error.value)
    assert list(tmp_path.rglob("*.zip")) == []


def test_a_definition_that_hangs_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "LOAD_SECONDS", 0.3)
    with pytest.raises(OperatorError, match="move slow work into a method"):
        build_plugin(tmp_path, "hello", "import signal; signal.pause()")


@pytest.mark.parametrize("id", ["My-Plugin", "todo", "calendar", "taken"])
def test_new_writes_nothing_under_an_id_that_cannot_be_used(tmp_path, id):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OperatorError):
        scaffold(tmp_path / id)
    assert list(tmp_path.rglob("*")) == [tmp_path / "taken"]


def test_a_build_is_repeatable_and_ships_vendored_code_but_no_tests_or_secrets(tmp_path):
    files = {"__init__.py": f"import extra\n{NEW}", "vendor/extra.py": "", "test_it.py": "", ".env": "TOKEN=1"}
    folder = write_plugin(tmp_path, "hello", files)
    first, second = (building.build(folder, folder / "key", folder / "dist").read_bytes() for _ in range(2))
    assert first == second
    assert read_archive(first).files.keys() == {"hello/__init__.py", "extra.py"}
    assert (folder / "key").stat().st_mode & 0o777 == 0o600


def test_a_failing_test_fails_the_command(tmp_path):
    folder = write_plugin(tmp_path, "hello", {"__init__.py": NEW, "test_it.py": "def test_it(): assert 0"})
    done = subprocess.run([SAYSO, "plugin", "test"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "1 failed" in done.stdout) == (1, True)


def test_importing_sayso_pulls_in_nothing_heavier_than_pydantic():
    code = "import sys; had = set(sys.modules); import sayso.testing, sayso.child; print(*set(sys.modules) - had)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split()
    others = {name.partition(".")[0] for name in loaded if not name.startswith("_")} - sys.stdlib_module_names
    assert others <= {"sayso", "pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"}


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
    assert testing.MOST_TRIES == executing.MOST_TRIES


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
