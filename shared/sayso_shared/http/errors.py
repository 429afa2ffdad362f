"""The ways in which a call can fail, told apart by whether the service may have acted on it."""


class HttpError(Exception):
    """A call that gave no usable response. Its text never holds an address, a header or a body."""


class NotSent(HttpError):
    """Raised when provably nothing of the request left, so that it is safe to repeat."""


class NoResponse(HttpError):
    """Raised when no usable response came, though the service may have received the request and acted on it."""


class TimedOut(NoResponse):
    """Raised when the deadline passed after sending began."""


class TooLarge(NoResponse):
    """Raised when the response was over the limit."""
