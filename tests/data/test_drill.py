"""The drill in docs/backups.md, and a restore under running workers."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from sayso_cli.stores import Postgres
from sayso_shared.plugin_host.installed.installing import remove
from tests.data.samples import Store
from tests.fakes.model_scripts import held, in_steps, propose, says
from tests.fakes.server import Gate
from tests.installed_plugins.conftest import install_archive, wait_for_generations
from tests.installed_plugins.test_hooks import appending
from tests.kit.installation import Installation
from tests.kit.plugins import build_plugin
from tests.kit.waiting import until

pytestmark = pytest.mark.slow

GUIDE = Path(__file__).parents[2] / "docs" / "backups.md"


def test_the_drill_loses_no_task_and_repeats_no_message(tmp_path):
    drill = GUIDE.read_text().partition("## A drill")[2].partition("\n## ")[0]
    back_up, restore, start = (shlex.split(line) for line in re.findall(r"^ *sayso (.+)$", drill, re.MULTILINE))
    back_up[-1] = restore[-1] = str(tmp_path / back_up[-1])
    assert start == ["up"]
    home = tmp_path / "home"
    with Installation(tmp_path, Postgres(home).url, redis_url=None) as sayso:
        chat = sayso.start(database_url=None).person()
        chat.add("call Jane")
        old = chat.propose("pay the rent")
        sayso.cli(*back_up)

        sayso.stop()
        shutil.rmtree(home)
        sayso.cli(*restore)
        before = chat.messages
        sayso.start()

        chat.tap(old, "Approve")
        assert chat.messages == before
        chat.add("buy milk")
        assert [description for description, _ in chat.todos()] == ["call Jane", "buy milk"]
        assert len(chat.messages) == len(before) + 1
        sayso.check()


@pytest.fixture(scope="module")
def sayso(tmp_path_factory, databases):
    with Installation(tmp_path_factory.mktemp("restored"), databases.new(), installed_plugins="true") as sayso:
        yield sayso.start()
        sayso.check()


def test_running_workers_repeat_nothing_and_rings_that_fell_due_come_as_one_message(sayso, tmp_path):
    store, chat, other = Store(sayso.database_url, tmp_path), sayso.person(), sayso.person()
    preview = chat.propose("call Jane")
    sayso.sql("INSERT INTO pauses VALUES ('execution'), ('delivery'), ('plugin:reminder')")
    chat.press(preview, "Approve")
    other.send("/help")
    until(lambda: [row for row in other.rows("outbox") if row.state == "pending"])
    sayso.sql("UPDATE chats SET revision = revision + 1, due_at = now() + '4 minutes' WHERE id = %s", other.id)
    store.add_task(chat.person_id, "fell due once", "2020-01-01", "09:00")
    store.add_task(chat.person_id, "fell due daily", "2020-01-01", "09:00", "FREQ=DAILY")
    store.add_task(chat.person_id, "rings later", "2091-01-01", "09:00")

    store.restore(store.backup(tmp_path / "backup"), force=True)
    sayso.sql("DELETE FROM pauses")
    until(lambda: "fell due" in chat.last.text, explain=sayso.explain)
    chat.add("buy milk")
    assert other.settle() is None
    assert "call Jane" not in {description for description, _ in chat.todos()}
    [late] = [message.text for message in chat.messages if "fell due" in message.text]
    assert ("fell due once" in late, "fell due daily" in late, "rings later" in late) == (True, True, False)


def test_a_turn_in_flight_is_dropped_and_workers_load_the_restored_plugins(sayso, tmp_path):
    store, chat, gate = Store(sayso.database_url, tmp_path), sayso.person(), Gate()
    install_archive(sayso, build_plugin(tmp_path, "loud", appending("loud", "!")))
    busy, step = sayso.person(), propose(description="pay rent", date="2031-05-20").but(more=True)
    preview = busy.say("an errand of two steps", in_steps(step, says("DONE")))
    backup = store.backup(tmp_path / "backup")
    busy.tap(preview, "Approve")
    with store.begin() as connection:
        remove(connection, "loud")
    wait_for_generations(sayso)
    chat.send("a slow question", held(gate, says("a stale answer")))
    gate.wait_for_call()

    store.restore(backup, force=True)
    wait_for_generations(sayso)
    # The same chat and revision, leased again while the old turn still runs.
    chat.send("a new question", held(gate, says("a fresh answer")))
    gate.wait_for_call(2)
    gate.release()
    assert "a fresh answer" in chat.settle().text
    assert "Task: call Jane!\n" in chat.propose("call Jane").text
    assert len(chat.messages) == 2
    # The errand went on after the backup, so its old button neither saves nor goes on again.
    busy.tap(preview, "Approve")
    assert (busy.todos(), len(sayso.model.requests_about("an errand of two steps"))) == ([], 3)
