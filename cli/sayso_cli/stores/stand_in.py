"""The user who runs the embedded Postgres in place of root, which Postgres refuses.

It is a number that no account has, so nothing else runs as it, and the system's accounts need no change.
"""

import grp
import os
import pwd
from pathlib import Path

from sayso_shared.errors import PlainError

# Above those that systems give to people and services, and within the 16 bits that a container may be limited to.
IDS = range(65520, 65530)
LENDER = "daemon"  # Linux and macOS both have it.


def unused_id() -> int:
    """Return a number that is free as both a user id and a group id."""
    for id in IDS:
        if not _is_taken(id):
            return id
    raise PlainError(f"Postgres needs a free user id from {IDS[0]} to {IDS[-1]}; run Sayso as a user other than root.")


def named_uid() -> int:
    """Return the id of a user with a name, on which initdb alone insists.

    initdb keeps the unused group, since Linux lets a process look into another only if user and group both match.
    """
    try:
        return pwd.getpwnam(LENDER).pw_uid
    except KeyError:
        raise PlainError(
            f"Postgres cannot be set up as root; run Sayso as another user, or add a user named {LENDER}."
        ) from None


def change_owner(folder: Path, uid: int, gid: int) -> None:
    """Give a folder to this user, from initdb's user, an earlier stand-in, or root after a copy.

    The folder itself changes hands last, so a run that was cut off is taken up again.
    """
    if folder.stat().st_uid != uid:
        for path in (*folder.rglob("*"), folder):
            os.chown(path, uid, gid, follow_symlinks=False)


def _is_taken(id: int) -> bool:
    for look_up in (pwd.getpwuid, grp.getgrgid):
        try:
            look_up(id)
        except KeyError:
            continue
        return True
    return False
