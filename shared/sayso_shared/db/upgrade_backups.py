"""The backups that Sayso makes by itself before it migrates the embedded database: where they are, and for how long."""

import datetime
import re
from pathlib import Path

FOLDER = "upgrade-backups"  # In SAYSO_HOME.
NAME = re.compile(r"schema-\d+-(\d{8}T\d{6}Z)\.zip")
TERM = datetime.timedelta(days=30)  # They hold conversations, which the database itself keeps for this long.


def new_path(home: Path, schema_version: str) -> Path:
    """Return the path for a backup that is made now, of a database with this schema."""
    return home / FOLDER / f"schema-{schema_version}-{datetime.datetime.now(datetime.UTC):%Y%m%dT%H%M%SZ}.zip"


def delete_old(home: Path, now: datetime.datetime) -> None:
    """Delete the backups that have outlived their term. A file that Sayso did not name is left alone."""
    for path in (home / FOLDER).glob("*"):
        # The age comes from the name, since copying the data folder gives each file a new time.
        if (name := NAME.fullmatch(path.name)) and now - datetime.datetime.fromisoformat(name[1]) > TERM:
            path.unlink(missing_ok=True)
