"""A small installation's data, and the files that every later release must open.

`python -m tests.data.samples` writes those that are missing. Those of a version that has been released never change.
"""

import tempfile
from pathlib import Path

from rich.progress import Progress
from sqlalchemy import NullPool
from typer.testing import CliRunner

from sayso_cli.data.backups import open_backup, write_backup
from sayso_cli.data.exporting import write_export
from sayso_cli.data.importing import import_file
from sayso_cli.data.lines import VERSION
from sayso_cli.data.restoring import restore_backup
from sayso_cli.main import app
from sayso_cli.stores import Postgres
from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import SCHEMA_VERSION
from sayso_shared.people.people import add_person
from sayso_shared.plugin_host.installed.secrets import read_secrets, seal
from sayso_shared.settings.groups import PluginSettings
from tests.kit.stores import Databases, sql

RELEASED = Path(__file__).with_name("released")
DESCRIPTIONS = ["call Jane", 'buy "crème" \\N 牛乳', "water the plants"]
SECRETS = {"token": "hunter2"}


class Store:
    """One database, and the four commands' functions."""

    def __init__(self, url, home, **settings):
        self.url, self.settings = url, PluginSettings(home=home, _env_file=None, **settings)
        self.begin = create_engine(url, poolclass=NullPool).begin

    def sql(self, statement, *parameters):
        return sql(self.url, statement, *parameters)

    def column(self, statement):
        return [row[0] for row in self.sql(statement)]

    def add_person(self, name, **options):
        with self.begin() as connection:
            return add_person(connection, name, **options)

    def add_task(self, person, description, date="2091-05-20", time=None, repeat=None):
        with self.begin() as connection:
            id = connection.exec_driver_sql(
                "INSERT INTO tasks (id, description, date, time, repeat, assignee_id, created_by, timezone, attempt_id,"
                " proposal_id, proposal_version, payload_hash) SELECT id, %s, %s, %s, %s, %s, %s, 'Europe/Berlin', id,"
                " gen_random_uuid(), 1, 'sha256:' || repeat('a', 64) FROM gen_random_uuid() AS id RETURNING id",
                (description, date, time, repeat, person, person),
            ).scalar()
        if time or repeat:
            self.sql("INSERT INTO alarms (task_id, person_id, day) VALUES (%s, %s, %s)", id, person, date)

    def add_plugin(self):
        self.sql(
            "INSERT INTO installed_plugins (id, archive, manifest, schema_digest, build_digest, signer, source,"
            " granted, secrets, hook_state) VALUES ('notes', %s, '{}', '', '', '', '', '{}', %s, 'pending')",
            bytes(range(256)),
            seal(self.settings, SECRETS),
        )

    def secrets(self):
        with self.begin() as connection:
            return read_secrets(connection, self.settings, "notes")

    def cli(self, *words):
        env = {"SAYSO_DATABASE_URL": self.url, "SAYSO_HOME": str(self.settings.home)}
        return CliRunner().invoke(app, list(map(str, words)), env=env, catch_exceptions=False).stdout

    def fill(self):
        ada = self.add_person("Ada", role="admin", telegram_id=7_000_000_001)
        zoe = self.add_person("Zoë", timezone="Asia/Tokyo")
        self.add_task(ada, DESCRIPTIONS[0])
        self.add_task(ada, DESCRIPTIONS[1])
        self.add_task(zoe, DESCRIPTIONS[2], time="09:00", repeat="FREQ=WEEKLY")
        self.sql("UPDATE tasks SET status = 'done', revision = 2 WHERE number = 2")
        self.sql(
            "INSERT INTO lists (person_id, name, key) VALUES (%s, 'Shop', 'shop'), (%s, 'Empty', 'empty')", ada, ada
        )
        self.sql(
            "UPDATE tasks SET date = NULL, list_id = (SELECT id FROM lists WHERE key = 'shop'), note = E'two\\nlines',"
            " important = true, finished_at = updated_at WHERE number = 2"
        )
        self.sql("UPDATE people SET active = false, revoked = '{todo:create:self}' WHERE id = %s", zoe)
        self.sql("UPDATE digests SET time = CASE WHEN person_id = %s THEN time '07:30' END", ada)
        self.sql("INSERT INTO token_use VALUES ('2031-05-20', %s, 1200, 160)", ada)
        self.sql("UPDATE task_numbers SET last = 5 WHERE person_id = %s", ada)
        self.sql(
            "INSERT INTO events (chat_id, conversation_id, body)"
            " SELECT id, conversation_id,"
            " json_build_object('kind', 'person_said', 'text', E'private\\twords\\n\\\\.\\n') FROM chats"
        )
        return self

    def export(self, path, **options):
        with self.begin() as connection:
            write_export(connection, path, Progress(disable=True), **options)
        return path

    def import_(self, path, **options):
        with self.begin() as connection, path.open("rb") as file:
            return import_file(connection, file, **options)

    def backup(self, path, **options):
        with self.begin() as connection:
            write_backup(connection, self.settings, path, Progress(disable=True), **options)
        return path

    def restore(self, path, **options):
        with open_backup(path) as backup, self.begin() as connection:
            return restore_backup(connection, self.settings, backup, Progress(disable=True), **options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Postgres(Path(folder)) as postgres:
        store = Store(Databases(postgres.url).new(), Path(folder)).fill()
        for name, write in ((f"export-{VERSION}.jsonl", store.export), (f"backup-{SCHEMA_VERSION}.zip", store.backup)):
            if not (RELEASED / name).exists():
                print(write(RELEASED / name))
