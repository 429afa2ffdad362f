"""The error that an operator is meant to read."""


class PlainError(Exception):
    """Something the operator can put right. The message is one sentence that says how, and quotes no secret."""
