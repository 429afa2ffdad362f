"""Long lists are paged by id, so that a late page costs what the first does."""

from flask import abort, request

PAGE = 50
LARGEST_ID = 2**63 - 1


def read_position(name: str, default: int) -> int:
    position = request.args.get(name, default, type=int)
    if not 0 <= position <= LARGEST_ID:
        abort(400, "There is no such page.")
    return position
