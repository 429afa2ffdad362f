"""Turns a provider's refusal into a code that is safe to log.

z.ai's own error number counts before the HTTP status, since its 429 can mean anything.
"""

import re
from dataclasses import dataclass
from typing import Any

from sayso_runtime.model.provider import ErrorCode

# z.ai's numbers. At another provider the same numbers mean other things.
NO_BALANCE = (1113, 1309, 1311, 1313, 1314, 1315)
_QUOTA_SPENT = (1308, 1310, *range(1316, 1322))
_BY_NUMBER: dict[int, ErrorCode] = {
    **dict.fromkeys((*range(1000, 1006), 1220), "model_config_error"),  # The key or its permissions.
    **dict.fromkeys(NO_BALANCE, "model_config_error"),  # The balance or the plan.
    **dict.fromkeys((*range(1210, 1216), 1261), "model_config_error"),  # The model's name or a parameter.
    **dict.fromkeys((1302, 1303, *_QUOTA_SPENT), "model_rate_limited"),
    **dict.fromkeys((500, 1200, 1230, 1234, 1305), "model_unavailable"),
    1301: "model_policy_rejected",
}
_BY_WORD: dict[str, ErrorCode] = {
    "insufficient_quota": "model_config_error",  # OpenAI's 429 when the credit is spent.
    "tool_use_failed": "model_invalid_output",  # Groq's 400 when the model writes a bad call.
    "content_filter": "model_policy_rejected",
    "invalid_prompt": "model_policy_rejected",
}
_NUMBER = re.compile(r"\[?([0-9]{3,4})(?:\]|\Z)")


@dataclass(frozen=True)
class Failure:
    """Why a provider refused a call, in codes that are safe to log."""

    code: ErrorCode
    number: int | None
    """z.ai's own code for the failure, which an admin can look up."""

    @property
    def alert(self) -> str | None:
        """The event to log, if waiting a moment will not help."""
        if self.number in _QUOTA_SPENT:
            return "model_quota_spent"
        return "model_misconfigured" if self.code == "model_config_error" else None


def reports_error(body: Any) -> bool:
    """Return whether a response's JSON holds an error, as it may even with status 200."""
    return isinstance(body, dict) and bool(body.get("error") or _number(body) or body.get("success") is False)


def classify(status: int, body: Any, provider: str | None) -> Failure:
    """Classify a response that is not a success, from the provider of this name. Errors also come with status 200."""
    number = _number(body) if provider == "zai" else None
    match body:
        case [{"error": _} as wrapped]:  # As Gemini sends it.
            return classify(status, wrapped, provider)
        case {"code": 500, "msg": "404 NOT_FOUND"}:  # How z.ai answers a wrong path.
            return Failure("model_config_error", number)
        case _ if number is not None and number in _BY_NUMBER:
            return Failure(_BY_NUMBER[number], number)
        case {"error": {"code": str(word)}} if word in _BY_WORD:
            return Failure(_BY_WORD[word], number)
        case {"error": {"code": 403, "metadata": {"reasons": _}}}:  # OpenRouter's moderation.
            return Failure("model_policy_rejected", number)
        case {"error": {"code": int(real)}} if status == 200 and 400 <= real < 600:  # As OpenRouter sends a status.
            return Failure(_by_status(real), number)
        case {"error": _} | {"code": _} | {"choices": None | []} if status == 200:
            return Failure("model_unavailable", number)
    return Failure(_by_status(status), number)


def _number(body: Any) -> int | None:
    """Return the error's code, which comes as a number, as a string, or in brackets at the start of the message."""
    if not isinstance(body, dict):
        return None
    error = body["error"] if isinstance(body.get("error"), dict) else {}
    places = error.get("code"), body.get("code"), error.get("message")
    return next((int(found[1]) for place in places if (found := _NUMBER.match(str(place)))), None)


def _by_status(status: int) -> ErrorCode:
    if status == 408:
        return "model_timeout"
    if status == 429:
        return "model_rate_limited"
    if status >= 500:
        return "model_unavailable"
    return "model_config_error" if status >= 300 else "model_invalid_output"
