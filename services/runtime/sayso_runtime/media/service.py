"""The HTTP client that the voice and vision services share."""

from typing import Any

from pydantic import SecretStr

from sayso_runtime.model.wire.failures import classify, reports_error
from sayso_shared import strict_json
from sayso_shared.http import HttpClient, HttpError
from sayso_shared.logs import log

# With the download, this stays within a turn's lease.
CALL_SECONDS = 25
# A lasting failure with one of these statuses is never the file's fault, so an admin must act.
# A wrong path can come with 200, and spent credit with 429.
ADMINS_STATUSES = (200, 401, 402, 403, 404, 429)


class Unreadable(Exception):
    """Raised when a file gives no text. `advice` tells the person what to do about it."""

    def __init__(self, advice: str) -> None:
        super().__init__(advice)
        self.advice = advice


class MediaService:
    """An outside service that turns a file into text."""

    def __init__(self, name: str, url: str, key: SecretStr, provider: str | None = None) -> None:
        self._name, self._provider = name, provider
        self._http = HttpClient(url, {"Authorization": f"Bearer {key.get_secret_value()}"})

    def post(self, path: str, **parts: Any) -> Any:
        """Post once, and return the JSON of a success or else None. Raises Unreadable if an admin must act."""
        try:
            response = self._http.request("POST", path, timeout=CALL_SECONDS, **parts)
        except HttpError as error:
            log.warning("media_call_failed", of=self._name, reason=str(error))
            return None
        try:
            body = strict_json.loads(response.content)
        except ValueError:
            body = None
        if response.status_code == 200 and isinstance(body, dict) and not reports_error(body):
            return body
        failure = classify(response.status_code, body, self._provider)
        log.warning("media_call_failed", of=self._name, status=response.status_code, number=failure.number)
        # A plain 400 or the like may be about this one file. Some servers repeat the status as their number.
        is_specific = failure.number not in (None, response.status_code) or response.status_code in ADMINS_STATUSES
        if failure.alert and is_specific:
            raise Unreadable(f"The {self._name} service needs an admin's attention. Please type it instead.")
        return None
