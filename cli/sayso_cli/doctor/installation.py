"""Checks of Sayso's own parts."""

from typing import NamedTuple

from sayso_cli.connecting import database
from sayso_cli.doctor.findings import Finding, fault
from sayso_cli.troubles import find_troubles
from sayso_shared.admin.shown_states import read_link_states
from sayso_shared.admin.troubles import Trouble, TroubleCode
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.plugin_host.installed.listing import list_plugins

# The finding for each main part that is well, beside the code of the trouble that would mean it is not.
WELL = [
    (Finding("Postgres", "It answers, it can write, and its schema is current."), "postgres_cannot_write"),
    (Finding("Redis", "It answers."), "redis_down"),
    (Finding("Workers", "One of each kind is running."), "no_worker"),
]
# No admin can put these right: a dropped message is past, and anybody may block the bot. So they fail no check.
ONLY_TOLD: set[TroubleCode] = {"messages_dropped", "people_unreachable"}


class Report(NamedTuple):
    """The findings about Sayso's own parts, and what the other checks need to know of them."""

    findings: list[Finding]
    may_have_ingress: bool = True
    """False only if Postgres says that no ingress with a bot is alive on any machine."""


def check_installation() -> Report:
    """Return a finding for each of Sayso's troubles, and for each main part that is well."""
    try:
        with database() as connection:
            troubles, has_ingress = find_troubles(connection), bool(read_link_states(connection))
            unusable = [fault("Plugins", plugin.fault) for plugin in list_plugins(connection) if plugin.fault]
    except TemporaryError as error:
        return Report([*map(_as_finding, find_troubles(None)), fault("Postgres", str(error))])
    except PlainError as error:
        return Report([fault("Postgres", str(error))])
    codes = {trouble.code for trouble in troubles}
    findings = [*(well for well, code in WELL if code not in codes), *map(_as_finding, troubles), *unusable]
    return Report(findings, may_have_ingress=has_ingress)


def _as_finding(trouble: Trouble) -> Finding:
    return Finding(trouble.subject.capitalize(), trouble.advice, "FYI" if trouble.code in ONLY_TOLD else "FIX")
