"""Each trouble is found from what is really stored, and only some of them make Sayso unready."""

import re
import shutil
from pathlib import Path
from typing import get_args

import gevent
import pytest
from sqlalchemy import NullPool

from sayso_ingress.telegram.connection import judge_webhook
from sayso_ingress.telegram.link_state import Link
from sayso_shared.admin import health
from sayso_shared.admin.shown_states import read_link_states, show_state
from sayso_shared.admin.troubles import ADVICE, TroubleCode
from sayso_shared.db.database import Database, create_engine
from sayso_shared.people.people import add_person
from sayso_shared.settings.groups import CoreSettings
from sayso_shared.workers.redis_address import RedisAddress
from tests.kit.waiting import until

NO_REDIS = RedisAddress(path="/dev/null/redis")
OUTBOX = "INSERT INTO outbox (chat_id, message_id, verb, {}) VALUES (1, gen_random_uuid(), 'send', {})"
OLD_MESSAGE = OUTBOX.format("due_at, created_at", "now(), now() - interval '3 min'")
OLD_TIMER = "UPDATE digests SET due_at = now() - interval '3 min'"


def turns(*failures):
    """Return the statement that stores these turns, the oldest first. None is one that went well."""
    rows = (
        f"(1, {n}, json_build_array(json_build_object('failure', nullif('{code}', 'None'))), now() + '{n} ms')"
        for n, code in enumerate(failures)
    )
    return f"INSERT INTO context_receipts (chat_id, lease_generation, calls, created_at) VALUES {', '.join(rows)}"


@pytest.fixture(scope="module")
def url(databases):
    url = databases.new()
    with create_engine(url, poolclass=NullPool).begin() as connection:
        add_person(connection, "Ada", telegram_id=7)
    return url


@pytest.fixture
def connection(url):
    """A transaction that is rolled back."""
    with create_engine(url, poolclass=NullPool).connect() as connection:
        yield connection


def codes(troubles):
    """Return the codes, other than the two that come of having no Sayso running."""
    return [trouble.code for trouble in troubles if trouble.code not in ("redis_down", "no_worker")]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (turns(None, "model_config_error", "model_timeout"), ["model_refused"]),
        (turns("model_config_error", None), []),
        (turns(*["model_timeout"] * 3), ["model_failing"]),
        (turns("model_timeout", None, "model_timeout", "model_timeout"), []),
        (OUTBOX.format("due_at, stalled", "now(), true"), ["sends_stalled"]),
        (OUTBOX.format("state, created_at, lost_at", "'dropped', now() - interval '2 d', now()"), ["messages_dropped"]),
        (OUTBOX.format("state, lost_at", "'dropped', now() - interval '25 h'"), []),
        ("UPDATE chats SET blocked = true WHERE channel <> 'web'", ["people_unreachable"]),
        ("UPDATE chats SET blocked = true, address = NULL WHERE channel <> 'web'", []),
        (OLD_MESSAGE, ["waiting_too_long"]),
        (f"{OLD_MESSAGE}; INSERT INTO pauses VALUES ('delivery')", ["paused"]),
        (f"{OLD_TIMER}; INSERT INTO pauses VALUES ('plugin:agenda')", ["paused"]),
        (f"{OLD_TIMER}; INSERT INTO pauses VALUES ('plugin:typefully')", ["waiting_too_long", "paused"]),
    ],
)
def test_troubles_with_the_work_are_found_by_any_service_and_leave_sayso_ready(connection, tmp_path, change, expected):
    connection.exec_driver_sql(f"{change}; SET LOCAL ROLE sayso_executor")
    assert codes(health.find_troubles(connection, NO_REDIS, CoreSettings(home=tmp_path))) == expected
    assert codes(health.find_outages(connection, NO_REDIS)) == []


def test_a_postgres_that_only_reads_is_an_outage(connection):
    connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    assert codes(health.find_outages(connection, NO_REDIS)) == ["postgres_cannot_write"]


def test_the_trial_write_really_makes_a_file(connection):
    connection.exec_driver_sql("SET LOCAL temp_file_limit = 0")
    assert codes(health.find_outages(connection, NO_REDIS)) == ["postgres_cannot_write"]


def test_without_postgres_redis_and_the_disk_are_still_judged(tmp_path, monkeypatch):
    (tmp_path / "postgres").mkdir()
    roomy = shutil.disk_usage(tmp_path)._replace(total=2**40, free=2**31)
    asking = health.Health(Database(f"postgresql:///x?host={tmp_path}", "web"), NO_REDIS, CoreSettings(home=tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: roomy)
    assert [trouble.code for trouble in asking.find_troubles()] == ["postgres_down", "redis_down"]
    monkeypatch.setattr(shutil, "disk_usage", lambda path: roomy._replace(free=2**29))
    assert codes(asking.find_troubles()) == ["postgres_down", "disk_nearly_full"]


def test_an_ingress_shows_its_link_to_every_process_for_as_long_as_it_lives(url, connection):
    connection.exec_driver_sql("UPDATE installation SET has_bot = true")

    def shows(*expected):
        until(lambda: gevent.sleep(0.01) or codes(health.find_outages(connection, NO_REDIS)) == list(expected))

    shows("no_ingress")
    link = Link()
    showing = gevent.spawn(link.keep_shown, Database(url, "ingress"))
    try:
        shows("telegram_starting")
        link.change_to("telegram_other_poller")
        shows("telegram_other_poller")
        link.change_to("connected")
        shows()
        assert read_link_states(connection) == ["connected"]
    finally:
        showing.kill()
    shows("no_ingress")


def test_a_failing_webhook_is_a_trouble_that_leaves_the_ingress_ready(connection, tmp_path):
    info = {"url": "ours", "pending_update_count": 3, "last_error_date": 2**40}
    assert judge_webhook(info | {"last_error_date": 1}, "ours") == "connected"
    show_state(connection, judge_webhook(info, "ours"))
    found = health.find_troubles(connection, NO_REDIS, CoreSettings(home=tmp_path))
    assert (codes(found), codes(health.find_outages(connection, NO_REDIS))) == (["telegram_webhook_failing"], [])


def test_every_code_has_its_advice_and_is_in_the_manual():
    root = Path(__file__).parents[2]
    manual = set(re.findall(r"`(\w+)`", (root / "docs/monitoring.md").read_text()))
    patterns = re.findall(r'code[=!]~"(.*?)"', (root / "examples/alerts.yml").read_text())
    assert set("|".join(patterns).split("|")) < set(get_args(TroubleCode)) == ADVICE.keys() <= manual
