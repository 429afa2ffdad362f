"""Installed plugins' secret settings, which are stored encrypted under a key that is not in the database."""

import base64
import contextlib
import hashlib
import json
import os
import secrets
from typing import Any

from sqlalchemy import Connection, select

from shared.errors import OperatorError
from shared.settings import PluginSettings
from shared.tables import installed_plugins


def seal(settings: PluginSettings, values: dict[str, Any]) -> str:
    return str(_cipher(settings).encrypt(json.dumps(values).encode()).decode())


def read_secrets(connection: Connection, settings: PluginSettings, plugin_id: str) -> dict[str, Any]:
    from cryptography.fernet import InvalidToken

    sealed = connection.scalar(select(installed_plugins.c.secrets).where(installed_plugins.c.id == plugin_id))
    try:
        values: dict[str, Any] = json.loads(_cipher(settings).decrypt(sealed)) if sealed else {}
    except InvalidToken:
        raise OperatorError(
            f"The secrets of {plugin_id} were stored under another SAYSO_SECRET_KEY; set that, or give them again."
        ) from None
    return values


def _cipher(settings: PluginSettings) -> Any:
    from cryptography.fernet import Fernet

    key = settings.secret_key.get_secret_value() if settings.secret_key else _generated_key(settings)
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def _generated_key(settings: PluginSettings) -> str:
    path = settings.home / "secret-key"
    if not path.exists():
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linked into place whole, so that two processes agree on one key.
        draft = path.with_name(f"secret-key.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(32))
        with contextlib.suppress(FileExistsError):
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text().strip()
