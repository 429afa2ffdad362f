"""Lets browsers keep the scripts, styles and icons, or each load of the chat would ask for two dozen files."""

import hashlib
from pathlib import Path

FOLDER = Path(__file__).parent / "static"
KEEP_SECONDS = 365 * 86400


def assets_path(folder: Path = FOLDER) -> str:
    """Return the path under which the files are served. It changes if any of them does, so none is kept too long.

    It is one path for all, since the scripts import each other by their bare names.
    """
    files = [(path.name, path.read_bytes()) for path in sorted(folder.iterdir()) if path.is_file()]
    return f"/static/{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
