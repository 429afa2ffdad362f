"""The errors that are meant to be read by whoever runs Sayso."""


class PlainError(Exception):
    """Raised for something that an admin can put right.

    The message is a sentence that says how, and quotes no secret.
    """


class TemporaryError(PlainError):
    """Raised for something that may also come right by itself, such as a server that does not answer yet."""
