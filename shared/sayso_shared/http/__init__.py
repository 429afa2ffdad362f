"""The one way to call an outside service: one try, one deadline, a capped response."""

from sayso_shared.http.client import MEGABYTE, HttpClient
from sayso_shared.http.errors import HttpError, NoResponse, NotSent, TimedOut, TooLarge

__all__ = ["MEGABYTE", "HttpClient", "HttpError", "NoResponse", "NotSent", "TimedOut", "TooLarge"]
