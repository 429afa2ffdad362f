"""The error that is meant to be read by whoever runs Sayso."""


class PlainError(Exception):
    """Raised for something that an admin can put right.

    The message is a sentence that says how, and quotes no secret.
    """
