"""Gives every failure under the API's prefix the same JSON form."""

from flask import Response
from werkzeug.exceptions import HTTPException

from sayso_ingress.agents.wire import LARGEST_BODY, PREFIX, Error
from sayso_shared.agents.submissions import Rejected
from sayso_shared.db.database import DatabaseUnavailable, IntakePaused
from sayso_shared.workers.serving import explain_failure

STATUSES = {
    "unauthorized": 401,
    "removed": 401,
    "not_allowed": 403,
    "not_found": 404,
    "key_reused": 409,
    "invalid_input": 422,
    "refused": 422,
    "rate_limited": 429,
    "too_many_open": 429,
    "too_many_calls": 429,
    "internal": 500,
    "busy": 503,
    "try_later": 503,
}
HTTP_ERRORS = {
    404: Error(error="not_found", message=f"There is no such path. {PREFIX}/openapi.json lists them."),
    405: Error(error="method_not_allowed", message="This path does not take that method."),
    413: Error(error="too_large", message=f"The body may have at most {LARGEST_BODY // 1024} KiB."),
}
USUAL_RETRY_SECONDS = 5


def explain_to_agent(error: Exception, endpoint: str | None) -> Response:
    """Return the response to an agent's call that has failed."""
    if isinstance(error, Rejected):
        response = Response(status=STATUSES[error.code])
        response.retry_after = error.retry_after
        body = Error(error=error.code, message=error.message, field=error.field)
    else:
        response = explain_failure(error, endpoint)
        body = HTTP_ERRORS.get(response.status_code) or Error(error=_code_of(error), message=response.get_data(True))
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if response.status_code in (429, 503):
        response.headers.setdefault("Retry-After", str(USUAL_RETRY_SECONDS))
    response.content_type, response.data = "application/json", body.model_dump_json(exclude_none=True) + "\n"
    return response


def _code_of(error: Exception) -> str:
    if isinstance(error, DatabaseUnavailable):
        return "paused" if isinstance(error, IntakePaused) else "unavailable"
    return "bad_request" if isinstance(error, HTTPException) else "internal"
