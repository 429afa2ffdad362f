"""The ways in which a call can fail, told apart by whether the service may have acted on it."""


class HttpError(Exception):
    """A call that gave no usable reply. Its text never holds an address, a header or a body."""


class NotSent(HttpError):
    """Provably, nothing of the request left. It is safe to repeat."""


class NoReply(HttpError):
    """The service may have received the request and acted on it."""


class TimedOut(NoReply):
    """The deadline passed after sending began."""


class TooLarge(NoReply):
    """The reply was over the limit."""
