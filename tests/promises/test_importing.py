"""An import and an attempt that write one person's todos at once lose nothing."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from rich.progress import Progress
from sqlalchemy import NullPool

from sayso_cli.moving_in.found import Choices
from sayso_cli.moving_in.storing import move_in
from sayso_shared.db.database import Database, create_engine
from sayso_shared.people.people import find_person
from tests.kit.waiting import until
from tests.promises.test_many_writes import RINGING, WAITING, Somebody, written_on


@pytest.fixture
def ada(database_url):
    executor = Database(database_url, "executor")
    with create_engine(database_url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as owner:
        yield Somebody(owner, executor)
    executor.close()


@pytest.mark.parametrize("first", ["batch", "import"])
def test_an_import_and_a_batch_take_turns_and_share_their_new_list(database_url, ada, tmp_path, first):
    (path := tmp_path / "file.csv").write_text("Task,List\n" + "Milk,work\n" * 30)
    ending, [(name,)] = ada.add(50, list="Work", **RINGING), ada.sql("SELECT name FROM people WHERE id = :me")

    def import_on(connection):
        choices = Choices(name, datetime.datetime.now(datetime.UTC))
        move_in(connection, path, find_person(connection, name), choices, Progress(disable=True), dry_run=False)

    def batch_on(connection):
        assert written_on(connection.connection.driver_connection, ending) == "finished"

    def commit(write):
        with engine.begin() as connection:
            write(connection)

    engine = create_engine(database_url, poolclass=NullPool)
    earlier, later = (batch_on, import_on) if first == "batch" else (import_on, batch_on)
    with ThreadPoolExecutor() as pool, engine.begin() as connection:
        earlier(connection)
        waiting = pool.submit(commit, later)
        until(lambda: ada.sql(WAITING) == [(1,)])
    waiting.result()
    assert ada.finish(ada.add(1, list="WORK")) == ["finished"]
    stored = "SELECT array_agg(number ORDER BY number), count(DISTINCT list_id) FROM tasks WHERE assignee_id = :me"
    assert ada.sql(stored) == [(list(range(1, 82)), 1)]
