"""A plugin that was written when every todo had a date, and none had a list, a note or a mark."""

from pathlib import Path

from tests.installed_plugins.conftest import install_archive

# Never build this again: release 0.2.0 built it. It reads each todo's `due`, and saves a Todo that it makes anew.
TIDY = Path(__file__).with_name("data") / "tidy-1.0.0.zip"


def test_it_sees_no_undated_todo_and_takes_off_nothing_that_it_does_not_know_of(sayso, chat):
    install_archive(sayso, TIDY)
    rent = {"description": "rent", "date": "2031-05-20", "list": "Home", "note": "By transfer", "important": True}
    chat.tap(chat.ask("lists", "propose_add", items=[rent, {"description": "piano"}]), "Approve")

    assert chat.ask("tidy", "due").text == "Due\n2031-05-20: rent"
    assert "no such todo" in chat.ask("tidy", "propose_reword", number=2, words="violin").text
    chat.tap(chat.ask("tidy", "propose_reword", number=1, words="pay the rent"), "Approve")
    stored = (
        "SELECT description, name, note, important FROM tasks JOIN lists ON lists.id = list_id WHERE person_id = %s"
    )
    assert [tuple(row) for row in sayso.sql(stored, chat.person_id)] == [("pay the rent", "Home", "By transfer", True)]
