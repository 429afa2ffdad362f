"""Hashes over one canonical JSON, so that the same input gives the same result on any machine."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from sayso.manifest import Manifest

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode


def hash_bytes(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def hash_text(text: str) -> str:
    return hash_bytes(text.encode())


def hash_json(value: Any) -> str:
    return hash_text(canonical(value))


@cache
def api_digest(package: Path = Path(__file__).parent) -> str:
    """Return the hash of this package, whose code validates and shows every plugin's fields.

    It covers what the modules say, and not what they are called. The stand-in for tests never runs in Sayso.
    """
    modules = (path for path in package.rglob("*.py") if not path.is_relative_to(package / "testing"))
    return hash_json(sorted(hash_bytes(path.read_bytes()) for path in modules))


def schema_digest(manifest: Manifest) -> str:
    """Return the hash of what the plugin's actions take and may do."""
    return hash_json([[a.name, a.effect, a.permission, a.recovery, a.schema] for a in manifest.actions])


def build_digest(manifest: Manifest, source: Path) -> str:
    """Return the hash of the manifest and of every file in `source`, which is a module or a package's folder."""
    root, paths = (source, source.rglob("*")) if source.is_dir() else (source.parent, [source])
    files = {}
    for path in paths:
        name = path.relative_to(root)
        if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in name.parts):
            files[name.as_posix()] = hash_bytes(path.read_bytes())
    return hash_json({"manifest": asdict(manifest), "files": files})
