"""Checks of Sayso's own parts."""

from typing import NamedTuple

from sayso_cli.connecting import database
from sayso_cli.doctor.findings import Finding, fault
from sayso_cli.troubles import find_troubles
from sayso_shared.admin.telegram_link import read_link_states
from sayso_shared.admin.troubles import Trouble
from sayso_shared.errors import PlainError, TemporaryError

# What is said of a part that has none of these troubles.
WELL = [
    (Finding("Postgres", "It answers, it can write, and its schema is current."), "postgres_cannot_write"),
    (Finding("Redis", "It answers."), "redis_down"),
    (Finding("Workers", "One of each kind is running."), "no_worker"),
]


class Report(NamedTuple):
    """The findings about Sayso's own parts, and what the other checks need to know of them."""

    findings: list[Finding]
    has_database: bool = False
    has_ingress: bool = False
    """Whether an ingress with a bot is alive on any machine."""


def check_installation() -> Report:
    """Return a fault for each of Sayso's troubles, and a finding for each main part that is well."""
    try:
        with database() as connection:
            troubles, has_ingress = find_troubles(connection), bool(read_link_states(connection))
    except TemporaryError as error:
        return Report([*map(_as_fault, find_troubles(None)), fault("Postgres", str(error))])
    except PlainError as error:
        return Report([fault("Postgres", str(error))])
    codes = {trouble.code for trouble in troubles}
    findings = [*(well for well, code in WELL if code not in codes), *map(_as_fault, troubles)]
    return Report(findings, has_database=True, has_ingress=has_ingress)


def _as_fault(trouble: Trouble) -> Finding:
    return fault(trouble.subject.capitalize(), trouble.advice)
