"""What the voice and vision services have in common."""

from typing import Any

from pydantic import SecretStr

from shared import strict_json
from shared.http import HttpClient, HttpError
from shared.logs import log

# With the download, this stays within a turn's lease.
CALL_SECONDS = 25


class Unreadable(Exception):
    """The file gave no text. The message is a sentence for the person."""


class Service:
    def __init__(self, name: str, url: str, key: SecretStr) -> None:
        self._name = name
        self._http = HttpClient(url, {"Authorization": f"Bearer {key.get_secret_value()}"})

    def post(self, path: str, **parts: Any) -> Any:
        """One attempt. Returns the JSON of a successful reply, or else None."""
        try:
            response = self._http.request("POST", path, timeout=CALL_SECONDS, **parts)
        except HttpError as error:
            log.warning("media_call_failed", of=self._name, reason=str(error))
            return None
        if response.status_code != 200:
            log.warning("media_call_failed", of=self._name, status=response.status_code)
            return None
        try:
            return strict_json.loads(response.content)
        except ValueError:
            return None
