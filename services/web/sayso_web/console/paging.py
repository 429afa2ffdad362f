"""Pages long lists by id, so that a late page costs no more than the first."""

from flask import abort, request

PAGE = 50
LARGEST_ID = 2**63 - 1


def read_position(name: str, default: int) -> int:
    """Return the id in this parameter of the query, from which a page starts."""
    position = request.args.get(name, default, type=int)
    if not 0 <= position <= LARGEST_ID:
        abort(400, "There is no such page.")
    return position
