"""The one way to call an outside service: one try, one deadline, a capped response."""

from sayso_shared.http.client import MEGABYTE, HttpClient
from sayso_shared.http.errors import HttpError, NoReply, NotSent, TimedOut, TooLarge

__all__ = ["MEGABYTE", "HttpClient", "HttpError", "NoReply", "NotSent", "TimedOut", "TooLarge"]
