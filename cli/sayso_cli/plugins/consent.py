"""The admin's consent to installed plugins: the setting that allows them at all, and the review of each one."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from sayso_shared.errors import PlainError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from sayso_shared.plugin_host.installed.reviews import Review
    from sayso_shared.settings.groups import PluginSettings

T = TypeVar("T")


def require_installed_plugins() -> "PluginSettings":
    """Return the plugin settings, or raise a PlainError if installed plugins are turned off."""
    from sayso_shared.settings.groups import PluginSettings, load

    settings = load(PluginSettings)
    settings.require_installed_plugins()
    return settings


def change_with_consent(change: Callable[["Connection", str | None], T], token: str | None) -> T:
    """Make a change and return its result. If it needs a review, first show that and ask the admin to accept it.

    No transaction is open while the admin reads.
    """
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.installed.installing import ReviewNeeded

    try:
        with database() as connection:
            return change(connection, token)
    except ReviewNeeded as needed:
        reviewed = needed.review
    print_review(reviewed)
    if token is not None:
        raise PlainError("That token is not this review's, so nothing was changed; read the review, and use its own.")
    if not sys.stdin.isatty():
        raise PlainError(f"Nothing was changed; to accept the review, add --token {reviewed.token}.")
    print("Allow this? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise PlainError("Nothing was changed.")
    return change_with_consent(change, reviewed.token)


def print_review(reviewed: "Review") -> None:
    print(f"{reviewed.id} {reviewed.version}, which calls itself {reviewed.display_name}: {reviewed.summary}")
    print(f"Signer:  {reviewed.signer}\nSource:  {reviewed.source}\nActions: {', '.join(reviewed.actions) or 'none'}")
    print("\nIt asks to:", *reviewed.access, sep="\n  - ")
    if reviewed.wider:
        print(f"\nNew since {reviewed.installed_version}:", *reviewed.wider, sep="\n  - ")
    elif reviewed.installed_version:
        print(f"\nThat is no more than {reviewed.installed_version} was granted.")
    for suggestion in reviewed.suggestions:
        print(f"\n{suggestion}")
    print(f"\nWho may use it: {reviewed.users}.\n\n{reviewed.warning}\n\nToken: {reviewed.token}")
