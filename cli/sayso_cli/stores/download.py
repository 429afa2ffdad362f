"""Installs packages from conda-forge: `python -m sayso_cli.stores.download PREFIX DOWNLOADS PACKAGE...`.

Progress goes to stderr if that is a terminal, and the cause of a failure to stdout.
"""

import asyncio
import os
import sys
import traceback
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def download(prefix: Path, downloads: Path, packages: list[str]) -> None:
    on_terminal = sys.stderr.isatty()
    if on_terminal:
        print("Installing Postgres and Redis (about 55 MB, once).", file=sys.stderr)
    gateway = Gateway(cache_dir=downloads / "index", show_progress=on_terminal)
    records = await solve(["conda-forge"], packages, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=on_terminal)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(download(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception:
        traceback.print_exc(file=sys.stdout)
        status = 1
    sys.stdout.flush()
    os._exit(status)  # Rattler's threads are still running, and must not meet an interpreter that is shutting down.
