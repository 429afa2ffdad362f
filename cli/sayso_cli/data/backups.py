"""The backup file: a ZIP with a manifest, and each table as COPY writes it.

It is not made by pg_dump, which has to be as new as the server and whose output needs more rights to load.
"""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

import orjson
from psycopg.sql import SQL, Identifier
from pydantic import AwareDatetime, BaseModel
from rich.progress import Progress
from sqlalchemy import Connection, func, inspect, select, text
from sqlalchemy.engine.interfaces import ReflectedColumn

from sayso_cli.data.keys import is_lost_key, sealed_secrets
from sayso_cli.data.overwriting import Contents, check_overwrite, database_contents, older_identity
from sayso_cli.data.table_access import begin_snapshot, driver_of, table_names
from sayso_cli.whole_files import replacing
from sayso_shared.db.migrate import SCHEMA_VERSION, schema_version
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import PluginSettings

FORMAT = "sayso-backup"
VERSION = 1
MANIFEST = "manifest.json"
LARGEST_MANIFEST = 2**20
CHUNK = 2**18
# So that a server's own settings make no difference to the file.
COPY_SETTINGS = "SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL client_encoding = 'UTF8'"
LAST_ID = text("SELECT coalesce(pg_sequence_last_value(pg_get_serial_sequence(quote_ident(:table), :column)), 0)")
READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)
DAMAGED = "This file is damaged or is not a Sayso backup; nothing was changed, so try another backup."


class SavedTable(BaseModel):
    """What a backup's manifest says about one table."""

    name: str
    columns: list[str]
    rows: int
    last_ids: dict[str, int]
    """The last id that each identity column gave out. Other rows can still name an id whose row is deleted."""


class BackupManifest(BaseModel):
    """A backup's description of itself."""

    format: str
    version: int
    schema_version: str
    installation: UUID | None = None
    made_at: AwareDatetime
    tables: list[SavedTable]
    """The saved tables, each after those that it refers to."""
    secret_key: str | None = None
    """The key to plugins' secrets, which only backups made by 0.2.0 and earlier hold."""

    def filled_tables(self) -> set[str]:
        return {table.name for table in self.tables if table.rows}

    def contents(self) -> Contents:
        rows = {table.name: table.rows for table in self.tables}
        return Contents(self.installation, rows.get("people", 0), rows.get("tasks", 0))


@dataclass(frozen=True)
class Backup:
    """A backup file that is open for reading."""

    manifest: BackupManifest
    archive: zipfile.ZipFile

    def chunks(self, table: SavedTable) -> Iterator[bytes]:
        with self.archive.open(_member(table.name)) as member:
            yield from iter(lambda: member.read(CHUNK), b"")

    def size(self) -> int:
        """Return how many bytes the tables take when they are unpacked."""
        return sum(self.archive.getinfo(_member(table.name)).file_size for table in self.manifest.tables)


def write_backup(
    connection: Connection, settings: PluginSettings, path: Path, progress: Progress, *, force: bool = False
) -> BackupManifest:
    """Write the database as it is, whatever its schema version, and return the backup's manifest."""
    begin_snapshot(connection)
    contents = database_contents(connection)
    if not force:
        check_overwrite(path, contents, "backup", partial(_read_contents, connection, settings))
    connection.exec_driver_sql(COPY_SETTINGS)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        tables = progress.track(_read_tables(connection).items(), description="Backing up")
        manifest = BackupManifest(
            format=FORMAT,
            version=VERSION,
            schema_version=schema_version(connection) or SCHEMA_VERSION,
            installation=contents.installation,
            made_at=connection.execute(select(func.now())).scalar_one(),
            tables=[_save(connection, name, columns, archive) for name, columns in tables],
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Open a backup for reading. One that is newer than this release, or has a wrong checksum, is refused."""
    with path.open("rb") as file, ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(file))
            backup = Backup(_read_manifest(archive), archive)
            members = {MANIFEST, *(_member(table.name) for table in backup.manifest.tables)}
            is_whole = members <= set(archive.namelist()) and archive.testzip() is None
        except READ_ERRORS:
            is_whole = False
        if not is_whole:
            raise PlainError(DAMAGED)
        yield backup


def _read_manifest(archive: zipfile.ZipFile) -> BackupManifest:
    with archive.open(MANIFEST) as member:
        fields = orjson.loads(member.read(LARGEST_MANIFEST))
    if fields["format"] != FORMAT:
        raise ValueError
    if fields["version"] > VERSION or fields["schema_version"] > SCHEMA_VERSION:
        raise PlainError("This backup is from a newer Sayso; upgrade Sayso, then restore it.")
    return BackupManifest.model_validate(fields)


def _read_contents(connection: Connection, settings: PluginSettings, path: Path) -> Contents | None:
    """Return what the backup at this path holds, or None if it cannot be read as one."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            id = manifest.installation or older_identity(_first_person_added(manifest, archive))
    except (PlainError, *READ_ERRORS):
        return None
    has_lost_key = is_lost_key(settings, manifest.secret_key, sealed_secrets(connection))
    return replace(manifest.contents(), installation=id, has_lost_key=has_lost_key)


def _first_person_added(manifest: BackupManifest, archive: zipfile.ZipFile) -> datetime.datetime | None:
    [columns] = (table.columns for table in manifest.tables if table.name == "people")
    with archive.open(_member("people")) as member:
        people = (dict(zip(columns, row.decode().rstrip("\n").split("\t"), strict=True)) for row in member)
        first = min(people, key=lambda person: int(person["id"]), default=None)
    return datetime.datetime.fromisoformat(first["created_at"]) if first else None


def _read_tables(connection: Connection) -> dict[str, list[ReflectedColumn]]:
    """Return each table's columns, with every table after those that it refers to."""
    inspector, names = inspect(connection), table_names(connection)
    columns = inspector.get_multi_columns(filter_names=names)
    return {name: columns[None, name] for name, _ in inspector.get_sorted_table_and_fkc_names() if name in names}


def _save(connection: Connection, table: str, columns: list[ReflectedColumn], archive: zipfile.ZipFile) -> SavedTable:
    """Copy a table into the archive, and return its entry for the manifest."""
    stored = [column["name"] for column in columns if "computed" not in column]
    copy = SQL("COPY {} ({}) TO STDOUT").format(Identifier(table), SQL(", ").join(map(Identifier, stored)))
    cursor = driver_of(connection).cursor()
    with (
        archive.open(_member(table), "w", force_zip64=True) as member,
        io.BufferedWriter(member, CHUNK) as buffered,
        cursor.copy(copy) as rows,
    ):
        buffered.writelines(rows)
    last_ids = {each["name"]: last_id(connection, table, each["name"]) for each in columns if "identity" in each}
    return SavedTable(name=table, columns=stored, rows=cursor.rowcount, last_ids=last_ids)


def last_id(connection: Connection, table: str, column: str) -> int:
    """Return the highest id that an identity column has given out."""
    return int(connection.execute(LAST_ID, {"table": table, "column": column}).scalar_one())


def _member(table: str) -> str:
    return f"tables/{table}.tsv"
