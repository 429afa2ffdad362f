"""A new plugin's folder, which builds and passes its tests as it is."""

from pathlib import Path
from string import Template

from sayso_cli.kit.building import check_id
from sayso_shared.errors import PlainError

DEFINITION = '''\
"""Sets a date to follow up with somebody."""

from sayso import DueDay, Line, OwnTodos, Preview, Proposal, Receipt, ask, define_plugin, show_day


class ProposeFollowUp(Proposal):
    """Add a todo to follow up with somebody on a date."""

    permission = "plugin:$id:use"
    success = "Follow-up added"
    command = "followup"  # `/followup Jane` works even without a model.

    who: Line = ask("With whom?", max_length=100)
    date: DueDay = ask("On which date?")

    def preview(self) -> Preview:
        return Preview("Follow up", {"With": self.who, "Date": show_day(self.date)})

    def execute(self, todos: OwnTodos) -> Receipt:
        todo_id = todos.create(f"Follow up with {self.who}", self.date)
        return Receipt({"With": self.who, "Date": show_day(self.date)}, reference=todo_id)


plugin = define_plugin(
    id="$id",
    version="0.1.0",
    display_name="$name",
    summary="Set a date to follow up with somebody.",
    activation_hints=["follow up with"],
    examples=["Follow up with Jane on Friday"],
    instructions="Leave out anything that the person did not say: Sayso will ask.",
    actions=[ProposeFollowUp],
)
'''
TESTS = """\
from sayso.testing import Host

from . import plugin


def test_an_approved_follow_up_becomes_one_todo():
    host = Host(plugin)
    draft = host.preview("propose_follow_up", who="Jane", date="2031-05-20")
    assert draft.lines == {"With": "Jane", "Date": "Tuesday 2031-05-20"}
    assert host.todos == []

    assert host.approve(draft).state == "succeeded"
    assert [todo.description for todo in host.todos] == ["Follow up with Jane"]


def test_a_missing_date_is_asked_for():
    assert Host(plugin).question("propose_follow_up", who="Jane").text == "On which date?"
"""


def scaffold(folder: Path) -> None:
    """Create a new plugin in this folder, whose name is the plugin's id."""
    check_id(id := folder.name)
    if folder.exists():
        raise PlainError(f"{folder} already exists; choose another id, or move it away.")
    folder.mkdir(parents=True)
    (folder / "__init__.py").write_text(Template(DEFINITION).substitute(id=id, name=id.replace("_", " ").capitalize()))
    (folder / f"test_{id}.py").write_text(TESTS)
