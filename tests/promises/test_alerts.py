"""Admins are told of a trouble once, and again when it clears. The tests make each look, so that none waits for one."""

import contextlib

import pytest

from sayso_ingress.telegram import alerting as ingress
from sayso_notifier.alerting import watch_troubles
from sayso_notifier.giving_up import give_up
from sayso_notifier.outbox import claim_deliveries
from sayso_shared.admin import health, watching
from sayso_shared.admin.alerts import find_alerts, record_alert
from sayso_shared.admin.troubles import trouble
from sayso_shared.admin.watching import PROMPT_ALERTS, USUAL_LOOKS
from sayso_shared.db.database import Database
from sayso_shared.settings.groups import CoreSettings, TelegramSettings
from sayso_shared.telegram.client import Telegram
from sayso_shared.workers.worker import TAKE_LOCK
from sayso_web import alerting as web
from sayso_web.listener import Listener
from tests.data.samples import Store
from tests.fakes import FakeTelegram
from tests.fakes.telegram_faults import throttle
from tests.kit.stores import sql

ADA = 7_000_000_001
RAISED, CLEARED = "Sayso needs attention", "Cleared"
NO_RUNTIME = trouble("no_worker", "runtime").advice


class Site(Store, contextlib.ExitStack):
    """A database in which every kind of worker seems alive, with the watcher of one notifier."""

    def __init__(self, url, home):
        Store.__init__(self, url, home)
        contextlib.ExitStack.__init__(self)
        self.db = self.connect("notifier")
        self.watcher = self.start_watcher()
        self._locks = self.enter_context(self.db.hold())
        self.run_workers("runtime", "executor", "notifier")

    def connect(self, service):
        return self.enter_context(contextlib.closing(Database(self.url, service)))

    def start_watcher(self):
        return watch_troubles(self.db, CoreSettings(home=self.settings.home), lambda: None)

    def run_workers(self, *kinds):
        self._locks.exec_driver_sql("SELECT pg_advisory_unlock_all()")
        for kind in kinds:
            self._locks.execute(TAKE_LOCK, {"kind": kind, "worker": 1})

    def look(self, *watchers, times=USUAL_LOOKS):
        """Return the messages that these looks added to the outbox."""
        [(last,)] = self.sql("SELECT coalesce(max(id), 0) FROM outbox")
        for watcher in (watchers or (self.watcher,)) * times:
            watcher.look()
        return self.sql(
            "SELECT name, channel, state, unasked, body ->> 'title' AS title, body ->> 'text' AS text FROM outbox"
            " JOIN chats ON chats.id = chat_id JOIN people ON people.id = person_id WHERE outbox.id > %s ORDER BY name",
            last,
        )

    def titles(self, *watchers, **times):
        return [message.title for message in self.look(*watchers, **times)]

    def lose_outcome(self):
        self.sql(
            "INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, finished_at) SELECT"
            " gen_random_uuid(), gen_random_uuid(), '', person_id, id, 'outcome_unknown', now() FROM chats LIMIT 1"
        )

    def call_model(self, failure):
        self.sql(
            "INSERT INTO context_receipts (chat_id, lease_generation, calls) SELECT 1, count(*),"
            " json_build_array(json_build_object('failure', %s::text)) FROM context_receipts",
            failure,
        )

    def drop_next_message(self, cause):
        [delivery] = claim_deliveries(self.db, 1, 1, 1, 60)
        give_up(self.db, delivery, cause)


@pytest.fixture(scope="module")
def shared_site(databases, tmp_path_factory):
    with Site(databases.new(), tmp_path_factory.mktemp("alerts")) as site:
        yield site


@pytest.fixture
def site(shared_site):
    """All is well, and Ada is an admin in Telegram."""
    tables = "alerts", "outbox", "attempts", "context_receipts", "digests", "chats", "people"
    sql(shared_site.url, "; ".join(f"DELETE FROM {table}" for table in tables))
    shared_site.add_person("Ada", role="admin", telegram_id=ADA)
    shared_site.run_workers("runtime", "executor", "notifier")
    shared_site.watcher = shared_site.start_watcher()
    return shared_site


def test_each_active_admin_is_told_once_in_one_chat_and_again_when_it_clears(site):
    site.add_person("Bo", role="admin")
    site.add_person("Cy", role="operator", telegram_id=2)
    site.sql("UPDATE people SET active = false WHERE id = %s", site.add_person("Di", role="admin", telegram_id=3))
    copies = site.watcher, site.start_watcher()
    site.run_workers("executor", "notifier")
    assert site.look(*copies) == [
        ("Ada", "telegram_private", "pending", False, RAISED, NO_RUNTIME),
        ("Bo", "web", "pending", False, RAISED, NO_RUNTIME),
    ]
    assert site.look(site.start_watcher()) == []
    site.run_workers("runtime", "executor", "notifier")
    assert [message.text for message in site.look(*copies)] == ["The runtime is running again."] * 2
    assert site.look() == []
    assert site.sql("SELECT FROM chats WHERE revision > 0 UNION ALL SELECT FROM events") == []


def test_of_two_processes_that_found_one_alert_only_one_tells_it(site):
    for troubles in ([trouble("no_worker", "runtime")], []):
        with site.db.begin() as connection:
            [alert] = find_alerts(connection, troubles)
            assert [record_alert(connection, alert) for _ in range(2)] == [True, False]


def test_restarts_do_not_add_up_to_an_alarm(site):
    for _ in range(2):
        site.run_workers()
        assert site.look(times=USUAL_LOOKS - 1) == []
        site.run_workers("runtime", "executor", "notifier")
        assert site.look(times=1) == []


def test_a_further_unknown_outcome_is_news_and_a_resolved_one_is_not(site):
    for count in ("1 attempt", "2 attempts"):
        site.lose_outcome()
        [alert] = site.look()
        assert count in alert.text
    site.sql("DELETE FROM attempts WHERE finished_at = (SELECT max(finished_at) FROM attempts)")
    assert site.look() == []
    site.sql("DELETE FROM attempts")
    assert site.titles() == [CLEARED]


def test_a_key_that_is_refused_again_and_again_does_not_flood(site, monkeypatch):
    monkeypatch.setattr(watching, "SLOW_LOOKS", 2 * USUAL_LOOKS)
    told = []
    for failure in ["model_config_error", None] * (PROMPT_ALERTS + 2):
        site.call_model(failure)
        told += site.titles()
    assert told == [RAISED, CLEARED] * PROMPT_ALERTS + [RAISED]
    assert site.titles() == [CLEARED]
    site.sql("UPDATE alerts SET told_at = told_at - interval '1 hour'")
    for failure, title in (("model_config_error", RAISED), (None, CLEARED)):
        site.call_model(failure)
        assert site.titles() == [title]


def test_a_nearly_full_disk_is_told(site, monkeypatch):
    (site.settings.home / "postgres").mkdir()
    for least, title in ((2**60, RAISED), (0, CLEARED)):
        monkeypatch.setattr(health, "LEAST_FREE_BYTES", least)
        monkeypatch.setattr(health, "LEAST_FREE_SHARE", least)
        [alert] = site.look()
        assert (alert.title, "disk" in alert.text) == (title, True)
    (site.settings.home / "postgres").rmdir()


def test_a_dropped_message_is_told_and_a_dropped_alert_leads_to_nothing(site):
    site.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, state, lost_at)"
        " SELECT min(id), gen_random_uuid(), 'send', 'dropped', now() FROM chats"
    )
    assert site.titles() == [RAISED]
    site.drop_next_message("refused")
    site.sql("UPDATE outbox SET lost_at = lost_at - interval '1 day' WHERE NOT is_alert")
    assert site.titles() == [CLEARED]
    site.drop_next_message("refused")
    assert site.look() == site.sql("SELECT FROM outbox WHERE state = 'pending'") == []


def test_an_admin_who_has_blocked_the_bot_is_told_on_the_web(site):
    site.lose_outcome()
    site.look()
    site.drop_next_message("blocked")
    assert [message.channel for message in site.look()] == ["web"]
    site.sql("UPDATE chats SET blocked = false")
    assert [message.channel for message in site.look()] == ["telegram_private"]


def test_a_missing_notifier_is_told_by_the_ingress_and_the_web_service(site):
    site.add_person("Bo", role="admin")
    site.lose_outcome()
    site.look()
    with FakeTelegram() as fake:
        telegram = Telegram(TelegramSettings(telegram_token=fake.token, telegram_api_url=fake.url))
        web_db = site.connect("web")
        watchers = (
            ingress.watch_notifier(site.connect("ingress"), telegram),
            web.watch_notifier(web_db, Listener(web_db)),
        )
        site.run_workers()
        fake.fail("sendMessage", throttle(1))
        advice = trouble("no_worker", "notifier").advice
        assert site.look(*watchers, times=3 * USUAL_LOOKS) == [("Bo", "web", "sent", False, RAISED, advice)]
        assert [message.text for message in fake.messages(ADA)] == [f"{RAISED}\n{advice}"]
        assert fake.violations == []
    site.run_workers("runtime", "executor", "notifier")
    assert [message.text for message in site.look()] == ["The notifier is running again."] * 2


def test_a_restore_sends_no_stale_all_clear(site, tmp_path):
    site.run_workers("notifier", "executor")
    assert site.titles() == [RAISED]
    site.restore(site.backup(tmp_path / "backup"), force=True)
    site.run_workers("runtime", "executor", "notifier")
    assert site.look() == site.sql("SELECT FROM chats WHERE untold") == []
