"""What becomes of the fixed offsets that earlier releases let people have."""

import re

from sqlalchemy import NullPool

from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import upgrade
from tests.data.samples import RELEASED
from tests.kit.stores import sql


def test_an_upgrade_moves_people_from_est_to_new_york(database_url):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with create_engine(database_url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0002")
        connection.exec_driver_sql("INSERT INTO people (name, timezone) VALUES ('Ann', 'EST'), ('Bo', 'MST')")
        upgrade(connection)
    assert sql(database_url, "SELECT timezone FROM people ORDER BY name") == [("America/New_York",), ("MST",)]


def test_an_import_does_the_same_and_keeps_each_todos_moment(target, tmp_path):
    zones = iter(["EST", "MST", "EST", "EST", "EST"])
    path, sample = tmp_path / "export", (RELEASED / "export-1.jsonl").read_text("utf-8")
    path.write_text(re.sub(r'(?<="timezone":) ?"[^"]+"', lambda _: f'"{next(zones)}"', sample), "utf-8")
    target.import_(path)
    assert target.column("SELECT timezone FROM people ORDER BY timezone") == ["America/New_York", "MST"]
    assert target.column("SELECT DISTINCT timezone FROM tasks") == ["EST"]
