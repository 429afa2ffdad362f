"""What an author meets: the build, and its errors."""

import os
import subprocess
import sys
from string import Template

import pytest

from sayso_cli.kit import building, describing
from sayso_cli.kit.scaffolding import DEFINITION, scaffold
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed import archives
from sayso_shared.plugin_host.installed.archives import read_archive
from tests.kit.commands import SAYSO, run_command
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
    "refuses its own default, 0": (WHO, '    who: int = ask("How many?", default=0, ge=1)'),
    "is async: write a plain `def`": ("def execute", "async def execute"),
    "write `-> Preview`": ("-> Preview", "-> str"),
    "needs `self`": ("preview(self)", "preview()"),
    "write `-> Found[YourType]`": ("    def preview(", RESOLVE),
    'write `token: Secret = ""`': ("plugin = define_plugin(", SECRET),
    "end it with plugin = define_plugin": ("plugin = define", "mine = define"),
    'write id="hello"': ('id="hello"', 'id="hi"'),
    "write `from sayso import Preview`": ("Preview, ", ""),
    "hello/__init__.py:6 is not valid Python": ("(Proposal):", "(Proposal)"),
    "must have permission = 'plugin:hello:use'": ("plugin:hello:use", "todo:create:self"),
    "needs a recovery mode": ("command =", 'destination = "there"\n    command ='),
    'write activation_hints=["..."]': ('["follow up with"]', '"follow"'),
    "write class ProposeFollowUp(Proposal)": ("(Proposal):", ":"),
    "write actions=[ProposeFollowUp]": ("[ProposeFollowUp]", "ProposeFollowUp"),
    "apis=[Api(": ("actions=", 'apis=["https://example.invalid"], actions='),
    "pass settings=YourSettings": ("actions=", "settings=dict, actions="),
    "without ()": ("[ProposeFollowUp]", '[ProposeFollowUp(who="a", date="2031-05-20")]'),
    "the class itself, without ()": ("[ProposeFollowUp]", "[ProposeFollowUp()]"),
    "without the /": ('"followup"', '"/followup"'),
    "without a destination": ("todos: OwnTodos", "programs: __import__('sayso').Programs"),
}
# These show only in a process of the plugin's own.
IN_A_CHILD = {
    "a field of a Settings class": (END, f"{END}\nimport os\nos.environ['PATH']"),
    "ends the process": (END, f"{END}\nraise SystemExit"),
    "pip install --target hello/vendor": ("from sayso", "import httpx\nfrom sayso"),
}


@pytest.fixture
def load_here(tmp_path, monkeypatch):
    """Spares a build the start of a child process."""

    def describe(id, files):
        code = write_plugin(tmp_path, id, files[f"{id}/__init__.py"].decode()).parent
        monkeypatch.chdir(code)
        return describing.describe(id, list(archives.PROVIDED))

    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(building, "_describe", describe)
    yield
    sys.modules.pop("hello", None)


@pytest.mark.filterwarnings("ignore:Field name")
@pytest.mark.parametrize("advice", MISTAKES | IN_A_CHILD)
def test_a_mistake_gets_an_error_that_says_what_to_write(tmp_path, request, advice):
    if advice in MISTAKES:
        request.getfixturevalue("load_here")
    with pytest.raises(PlainError) as error:
        build_plugin(tmp_path, "hello", NEW.replace(*(MISTAKES | IN_A_CHILD)[advice], 1))
    assert advice in str(error.value)
    assert list(tmp_path.rglob("*.zip")) == []


def test_a_definition_that_hangs_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "LOAD_SECONDS", 0.3)
    with pytest.raises(PlainError, match="move slow work into a method"):
        build_plugin(tmp_path, "hello", "import signal; signal.pause()")


@pytest.mark.parametrize("id", ["My-Plugin", "todo", "calendar", "taken"])
def test_new_writes_nothing_under_an_id_that_cannot_be_used(tmp_path, id):
    (tmp_path / "taken").mkdir()
    with pytest.raises(PlainError):
        scaffold(tmp_path / id)
    assert list(tmp_path.rglob("*")) == [tmp_path / "taken"]


def test_a_build_is_repeatable_and_ships_vendored_code_but_no_tests_or_secrets(tmp_path):
    files = {"__init__.py": f"import extra\n{NEW}", "vendor/extra.py": "", "test_it.py": "", ".env": "TOKEN=1"}
    files |= dict.fromkeys(["vendor/fast/_speedups.abi3.so", "vendor/bin/extra", "vendor/typing_extensions.py"], "")
    folder = write_plugin(tmp_path, "hello", files)
    first, second = (building.build(folder, folder / "key", folder / "dist").read_bytes() for _ in range(2))
    assert first == second
    assert read_archive(first).files.keys() == {"hello/__init__.py", "extra.py"}
    assert (folder / "key").stat().st_mode & 0o777 == 0o600
    (folder / "__init__.py").write_text(f"import fast._speedups\n{NEW}")
    with pytest.raises(PlainError, match="the compiled code of fast is left out"):
        building.check(folder)


@pytest.mark.slow
def test_a_failing_test_fails_the_command(tmp_path):
    folder = write_plugin(tmp_path, "hello", {"__init__.py": NEW, "test_it.py": "def test_it(): assert 0"})
    done = subprocess.run([SAYSO, "plugin", "test"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "1 failed" in done.stdout) == (1, True)


def test_importing_sayso_pulls_in_nothing_heavier_than_pydantic():
    code = "import sys; had = set(sys.modules); import sayso.testing, sayso.child; print(*set(sys.modules) - had)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split()
    others = {name.partition(".")[0] for name in loaded if not name.startswith("_")} - sys.stdlib_module_names
    assert others <= {"sayso", "pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"}


@pytest.mark.slow
def test_a_build_says_that_a_chat_command_is_taken(tmp_path):
    folder = write_plugin(tmp_path, "hello", {"__init__.py": NEW.replace('"followup"', '"list"')})
    done = run_command(["plugin", "build", folder, "--key", tmp_path / "key"], os.environ.copy())
    assert "/list is Sayso's own, and will not call propose_follow_up." in done.stdout
