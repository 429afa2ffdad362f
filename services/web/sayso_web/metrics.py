"""`GET /metrics`. It is read from Postgres at each scrape, so any copy of this service speaks for every process."""

import contextlib
import datetime
import hmac
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from flask import Blueprint, abort, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from sayso_shared.admin.activity import count_dropped_messages, read_activity
from sayso_shared.admin.health import DROPS_COUNT_FOR, POSTGRES_DOWN, Health
from sayso_shared.admin.status import read_status
from sayso_shared.admin.token_use import TokenUse, read_token_use
from sayso_shared.admin.troubles import TroubleCode
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.settings.groups import MonitoringSettings
from sayso_shared.settings.values import LOOPBACK
from sayso_web import guards

RECENT = datetime.timedelta(minutes=5)
# Each person is a series of their own, so only the heaviest users have one.
MOST_PEOPLE = 10


@dataclass(frozen=True)
class Readings(Collector):
    """Reads the metrics from Postgres. None is a counter: retention deletes old rows, so a total could fall."""

    health: Health

    def collect(self) -> Iterator[Metric]:
        troubles = self.health.find_troubles()
        found = {trouble.code for trouble in troubles}
        present = {code: code in found for code in get_args(TroubleCode)}
        yield _by("code", "sayso_trouble", "1 while Sayso has this trouble.", present)
        if POSTGRES_DOWN not in troubles:
            with contextlib.suppress(DatabaseUnavailable):  # The troubles matter most when the rest cannot be read.
                yield from self._read_numbers()

    def _read_numbers(self) -> Iterator[Metric]:
        with self.health.db.begin() as connection:
            now, recent = read_status(connection), read_activity(connection, RECENT)
            dropped = count_dropped_messages(connection, DROPS_COUNT_FOR)
            tokens = read_token_use(connection, self.health.settings.user_tokens_per_day, days=1)
        waiting = {name: step.waiting for name, step in now.steps.items()}
        oldest = {name: step.oldest_seconds for name, step in now.steps.items()}
        yield _by("step", "sayso_waiting", "Unfinished work.", waiting)
        yield _by("step", "sayso_oldest_waiting_seconds", "The age of the oldest unfinished work.", oldest)
        yield _by("kind", "sayso_workers", "Live workers.", now.workers)
        yield _by("switch", "sayso_paused", "1 while an admin has paused it.", now.paused)
        yield GaugeMetricFamily("sayso_unknown_attempts", "Attempts whose outcome is unknown.", now.unknown_attempts)
        yield GaugeMetricFamily("sayso_stuck_attempts", "Attempts unfinished after five minutes.", now.stuck_attempts)
        yield _by("state", "sayso_recent_outcomes", "Attempts' outcomes in five minutes.", recent.outcomes)
        yield GaugeMetricFamily("sayso_recent_model_calls", "Model calls in five minutes.", recent.model_calls)
        yield _quantiles("sayso_recent_model_call_seconds", "How long those calls took.", recent.model_seconds)
        yield _by("code", "sayso_recent_failed_turns", "Turns that failed in five minutes.", recent.failed_turns)
        yield GaugeMetricFamily("sayso_dropped_messages", "Messages that were dropped in the last day.", dropped)
        yield from _token_metrics(tokens)


def _token_metrics(use: TokenUse) -> Iterator[Metric]:
    totals = {"input": use.days[-1].input_tokens, "output": use.days[-1].output_tokens}
    heaviest = {str(each.person_id): each.today for each in use.people[:MOST_PEOPLE]}
    yield _by("direction", "sayso_tokens_today", "Model tokens since midnight UTC.", totals)
    yield _by("person_id", "sayso_person_tokens_today", "Those of the people who used the most.", heaviest)
    yield GaugeMetricFamily("sayso_daily_token_limit", "What each person may use. 0 is no limit.", use.daily_limit)
    yield GaugeMetricFamily("sayso_people_at_token_limit", "People who have reached it.", use.people_at_limit)


def metrics_page(health: Health, settings: MonitoringSettings) -> Blueprint:
    pages = Blueprint("metrics", __name__)

    @pages.get("/metrics")
    def scrape() -> tuple[bytes, dict[str, str]]:
        if settings.monitoring_password:
            _require_password(settings.monitoring_password.get_secret_value())
        elif not _is_private(settings):
            abort(403, "To read the metrics from anywhere but this machine, set SAYSO_MONITORING_PASSWORD.")
        return generate_latest(Readings(health)), {"Content-Type": CONTENT_TYPE_LATEST}

    return pages


def _require_password(password: str) -> None:
    given = request.authorization
    login = f"{given.username}:{given.password}" if given and given.type == "basic" else ""
    if not hmac.compare_digest(login.encode(), f"sayso:{password}".encode()):
        challenge = WWWAuthenticate("basic", {"realm": "Sayso metrics"})
        raise Unauthorized("Give the user name sayso and SAYSO_MONITORING_PASSWORD.", www_authenticate=challenge)


def _is_private(settings: MonitoringSettings) -> bool:
    """Return whether only this machine can have made the request.

    A web address in the settings means that a proxy lets others in. The host name is checked too, since another site
    can point its own name at this machine.
    """
    name = guards.without_port(request.host.lower())
    return settings.web_host in LOOPBACK and not settings.web_url and name in guards.LOOPBACK


def _by(label: str, name: str, about: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    """Return a gauge with one sample for each value of a label."""
    family = GaugeMetricFamily(name, about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _quantiles(name: str, about: str, values: Mapping[float, float]) -> Metric:
    """Return a summary of quantiles. It has no `_count` and `_sum`, which would have to be counters."""
    family = Metric(name, about, "summary")
    for quantile, value in values.items():
        family.add_sample(name, {"quantile": str(quantile)}, value)
    return family
