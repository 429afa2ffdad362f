"""Installed plugins' secret settings, which are stored encrypted under a key that is not in the database."""

import base64
import contextlib
import hashlib
import json
import os
import secrets
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from sayso_shared.db.tables import installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import PluginSettings


def seal(settings: PluginSettings, values: dict[str, Any]) -> str:
    """Return the values encrypted under this installation's key, which is generated if there is none yet."""
    return seal_under(find_key(settings) or keep_key(settings, secrets.token_urlsafe(32)), values)


def seal_under(key: str, values: dict[str, Any]) -> str:
    """Return the values encrypted under this key."""
    return str(_cipher(key).encrypt(json.dumps(values).encode()).decode())


def unseal(key: str | None, sealed: str) -> dict[str, Any] | None:
    """Return the values, or None if this is not the key that they were sealed under."""
    from cryptography.fernet import InvalidToken

    try:
        return json.loads(_cipher(key).decrypt(sealed.encode())) if key else None
    except InvalidToken:
        return None


def read_secrets(connection: Connection, settings: PluginSettings, plugin_id: str) -> dict[str, Any]:
    """Return an installed plugin's secrets, or raise PlainError if they were sealed under another key."""
    sealed = connection.scalar(select(installed_plugins.c.secrets).where(installed_plugins.c.id == plugin_id))
    if (values := unseal(find_key(settings), sealed) if sealed else {}) is None:
        raise PlainError(
            f"The secrets of {plugin_id} were stored under another SAYSO_SECRET_KEY; set that, or give them again."
        )
    return values


def key_path(settings: PluginSettings) -> Path:
    """Return the file that holds the key unless SAYSO_SECRET_KEY is set."""
    return settings.home / "secret-key"


def find_key(settings: PluginSettings) -> str | None:
    """Return this installation's key, or None if it has none yet."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = key_path(settings)
    return path.read_text(encoding="utf-8").strip() if path.exists() else None


def keep_key(settings: PluginSettings, key: str) -> str:
    """Store this key unless one is stored already, and return the one that is."""
    path = key_path(settings)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Linked into place whole, so that two processes agree on one key.
    draft = path.with_name(f"secret-key.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(key, encoding="utf-8")
    with contextlib.suppress(FileExistsError):
        path.hardlink_to(draft)
    draft.unlink()
    return path.read_text(encoding="utf-8").strip()


def _cipher(key: str) -> Any:
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
