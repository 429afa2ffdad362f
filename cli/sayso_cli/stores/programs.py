"""Finds the Postgres and Redis programs. They are installed on first use, and never taken from PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from sayso_cli.stores.files import Lock, claim_folder
from sayso_shared.errors import TemporaryError
from sayso_shared.tether import Tether

POSTGRES_VERSION = 17  # A data folder can be read only by the major version that wrote it.
PACKAGES = [f"postgresql {POSTGRES_VERSION}.*", "redis-server >=7.2"]


def program(name: str) -> Path:
    """Return the path of a program such as `postgres`, `pg_dump` or `redis-server`."""
    # Root runs Postgres as another user, who cannot enter root's own cache.
    cache = platformdirs.site_cache_path("sayso") if os.geteuid() == 0 else platformdirs.user_cache_path("sayso")
    return install(cache) / "bin" / name


def install(cache: Path) -> Path:
    """Return the folder in `cache` that holds the programs, after filling it unless that has been done."""
    claim_folder(cache, mode=0o755)
    prefix = cache / f"stores-{POSTGRES_VERSION}"
    # The programs hold their own path, so they cannot be staged elsewhere and moved. This file is written last instead.
    complete = prefix / "complete"
    if complete.exists():
        return prefix
    with Lock(cache / "install.lock") as lock:
        lock.wait("Waiting for another Sayso command to install Postgres and Redis.")
        if not complete.exists():
            downloads = cache / "downloads"
            for leftover in (prefix, downloads):
                shutil.rmtree(leftover, ignore_errors=True)
            _download(prefix, downloads, lock)
            shutil.rmtree(downloads, ignore_errors=True)
            os.sync()
            complete.touch()
    return prefix


def _download(prefix: Path, downloads: Path, lock: Lock) -> None:
    """Download the programs into `prefix`.

    This runs in a process of its own, because rattler's threads and memory must not be in a launcher that forks.
    """
    log = prefix.with_name("install.log")
    tether = Tether()
    try:
        with log.open("wb") as output:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "sayso_cli.stores.download", str(prefix), str(downloads), *PACKAGES],
                stdin=subprocess.DEVNULL,
                stdout=output,
                pass_fds=[lock.descriptor],
                process_group=tether.group,
                umask=0o022,
            )
    finally:
        tether.close()
    if done.returncode:
        raise TemporaryError(
            f"Postgres and Redis could not be installed from conda-forge (see {log}); check the network and try again,"
            " or set SAYSO_DATABASE_URL and SAYSO_REDIS_URL to servers of your own."
        )
