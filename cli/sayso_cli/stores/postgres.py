"""The embedded Postgres. It listens on a socket in a private folder and nowhere else, so it needs no password."""

import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path

from psycopg.pq import Ping

from sayso_cli.stores.files import Lock, claim_folder
from sayso_cli.stores.programs import program
from sayso_cli.stores.server import Server, State
from sayso_cli.stores.stand_in import change_owner, named_uid, unused_id
from sayso_shared.db.connections import ping
from sayso_shared.errors import PlainError

OWN_WORKING_FOLDER = Path("/proc/self/cwd")

INITDB_OPTIONS = [
    "--username=sayso",
    "--auth=trust",
    "--encoding=UTF8",
    # Unicode's letter case, with an order that no system update can change under the indexes.
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--no-instructions",
]
SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "200",
    "fsync": "on",
    # On macOS, the usual ways stop at the drive's cache, which a power cut empties.
    "wal_sync_method": "fsync_writethrough" if sys.platform == "darwin" else "fdatasync",
    "synchronous_commit": "on",
    "timezone": "UTC",
    # An error quotes values in its message, its detail and its statement. This level is above `error`.
    "log_min_messages": "log",
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
}


class Postgres(Server):
    name = "postgres"
    socket_name = ".s.PGSQL.5432"

    def __init__(self, folder: Path) -> None:
        self.uid = unused_id() if os.geteuid() == 0 else None
        super().__init__(folder)
        self.data = self.folder / "data"
        self._unfinished = self.folder / "data.new"

    @property
    def url(self) -> str:
        return f"postgresql://sayso@/postgres?host={self.socket_folder}&port=5432"

    def state(self) -> State:
        if (state := super().state()) != "ready":
            return "busy" if self._unfinished.exists() else state
        # The socket opens before recovery ends. Asking then would fill the log, so go by this file, as `pg_ctl` does.
        try:
            if (self.data / "postmaster.pid").read_bytes().split()[-1:] != [b"ready"]:
                return "busy"
        except FileNotFoundError:
            return "down"
        answer = ping(self.url)
        return "ready" if answer == Ping.OK else "busy" if answer == Ping.REJECT else "frozen"

    def _launch(self, lock: Lock) -> None:
        if not self.data.exists():
            self._create_data(lock)
        # The lock proves it stale. Postgres would believe it if another process has been given that pid since.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        settings = SETTINGS | {"unix_socket_directories": str(self.socket_folder)}
        self._spawn_in(self.data, "postgres", [f"--{name}={value}" for name, value in settings.items()], lock)

    def _create_data(self, lock: Lock) -> None:
        """Create the data folder.

        It has another name until it is whole, so that an interrupted first start leaves nothing to repair.
        """
        try:
            pwd.getpwuid(os.geteuid())
        except KeyError:
            raise PlainError(
                "The embedded Postgres can be set up only by a user with a name; run as one, or set SAYSO_DATABASE_URL."
            ) from None
        shutil.rmtree(self._unfinished, ignore_errors=True)
        if self._spawn_in(self._unfinished, "initdb", INITDB_OPTIONS, lock).wait():
            raise self._failure()
        self._reap()
        self._unfinished.rename(self.data)

    def _spawn_in(self, data: Path, name: str, options: list[str], lock: Lock) -> subprocess.Popen[bytes]:
        """Start one of Postgres's programs on a data folder, as the stand-in user if this process is root."""
        path = str(program(name))
        if self.uid is None:
            claim_folder(data)
            return self._spawn([path, "-D", str(data), *options], lock, cwd=data)
        uid, gid = named_uid() if name == "initdb" else self.uid, self.uid
        if data.exists():
            change_owner(data, uid, gid)
        claim_folder(data, owner=uid)
        # The stand-in may be unable to pass the folders above, such as /root. So the child enters `data` while it is
        # still root, and then names it by a link that Linux follows without looking at those folders.
        if OWN_WORKING_FOLDER.exists():
            route = OWN_WORKING_FOLDER
        else:
            route = data
            self.folder.chmod(0o711)
        return self._spawn([path, "-D", str(route), *options], lock, cwd=data, user=uid, group=gid, extra_groups=[])
