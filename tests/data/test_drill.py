"""The drill in docs/backups.md, and a restore under running workers."""

import re
import shlex
import shutil
from pathlib import Path

from cli.stores import Postgres
from tests.data.samples import Store
from tests.kit.installation import Installation
from tests.kit.waiting import until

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


def test_running_workers_repeat_nothing_and_future_reminders_still_ring(own_sayso, tmp_path):
    sayso = own_sayso()
    store, chat, other = Store(sayso.database_url, tmp_path), sayso.person(), sayso.person()
    preview = chat.propose("call Jane")
    sayso.sql("INSERT INTO pauses VALUES ('execution'), ('delivery'), ('plugin:reminder')")
    chat.press(preview, "Approve")
    other.send("/help")
    until(lambda: [row for row in other.rows("outbox") if row.state == "pending"])
    sayso.sql("UPDATE chats SET revision = revision + 1, due_at = now() + '1 hour' WHERE id = %s", other.id)
    store.add_task(chat.person_id, "rang already", "2020-01-01", "09:00")
    store.add_task(chat.person_id, "rings later", "2091-01-01", "09:00")
    backup = store.backup(tmp_path / "backup")

    store.restore(backup, force=True)
    sayso.sql("DELETE FROM pauses")
    chat.add("buy milk")
    assert other.settle() is None
    assert {description for description, _ in chat.todos()} == {"rang already", "rings later", "buy milk"}

    sayso.sql("UPDATE alarms SET day = '2020-01-02', due_at = now() WHERE day = '2091-01-01'")
    until(lambda: "rings later" in chat.last.text, explain=sayso.explain)
    assert not [message for message in chat.messages if "rang already" in message.text]
