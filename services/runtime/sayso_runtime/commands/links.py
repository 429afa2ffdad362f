"""The `/web` and `/calendar` commands, which each make a secret link. No model is told of their messages."""

from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import Connection

from sayso_shared.chat.messages import Message
from sayso_shared.people.sign_in import issue_login
from sayso_shared.plugin_host.contracts import Catalog
from sayso_shared.settings.values import LOOPBACK
from sayso_shared.todos.feeds import issue_calendar


class Addresses(NamedTuple):
    """The public addresses of the two HTTP services, for links."""

    web: str
    ingress: str


def issue_login_link(connection: Connection, person_id: int, address: str, catalog: Catalog, plugin: str) -> Message:
    """Return a sign-in link. It leads to the person's account if they named a plugin that has accounts."""
    page, link = "the web chat", f"{address}/login/{issue_login(connection, person_id)}"
    if any(contract.plugin.manifest.account_schema for contract in catalog.get(plugin, {}).values()):
        page, link = "your account's page", f"{link}?account={plugin}"
    return _show(link, f"This link opens {page} as you. It works once, for ten minutes.", "SAYSO_WEB_URL")


def issue_calendar_link(connection: Connection, person_id: int, address: str) -> Message:
    link = f"{address}/calendar/{issue_calendar(connection, person_id)}.ics"
    advice = "Subscribe to this in your calendar app. Anyone who has it can read your todos."
    return _show(link, f"{advice} It replaces any earlier address.", "SAYSO_PUBLIC_URL")


def _show(link: str, advice: str, setting: str) -> Message:
    """Return the message with a link. `setting` is the one that would let a phone reach it."""
    if urlsplit(link).hostname in LOOPBACK:
        advice += f" It opens only on the machine that runs Sayso, until an admin sets {setting}."
    return Message(text=f"{advice}\n{link}", link=link)
