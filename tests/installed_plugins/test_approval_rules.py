"""An installed plugin gets round no approval rule."""

from tests.installed_plugins import sample
from tests.installed_plugins.conftest import install_archive
from tests.kit.rules import hears, refer


def test_a_rule_for_todos_covers_a_plugin_that_adds_one(sayso, chat, tmp_path, require):
    approver = sayso.person()
    install_archive(sayso, sample.built(tmp_path), token="secret")
    require("todo", approver.name)
    refer(chat, chat.ask("sample", "propose_note", text="a first note"))
    approver.tap(hears(approver, "a first note", "Approve"), "Approve")
    hears(chat, "Noted")
    assert chat.todos() == [("a first note", "2031-05-20")]
