"""The one reading of how Sayso is doing, as the metrics and `sayso status` give it."""

import datetime
import json
import re
from collections import Counter
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sayso_cli.commands.status import status
from sayso_shared.admin.health import POSTGRES_DOWN, Health
from sayso_shared.db.database import Database, create_engine
from sayso_shared.people.people import add_person
from sayso_shared.plugin_host.registry import load_registry
from sayso_shared.settings.groups import CoreSettings, MonitoringSettings, PluginSettings
from sayso_shared.workers.redis_address import RedisAddress
from sayso_shared.workers.serving import new_app
from sayso_web.browsers import COOKIE, Browsers
from sayso_web.console.chart import chart_of, in_short, round_up
from sayso_web.console.pages import console_pages
from sayso_web.guards import guard
from sayso_web.metrics import metrics_page

ROOT = Path(__file__).parents[2]
# Everything that waits is leased or put off, so its due time does not tell its age.
TROUBLE = """
UPDATE chats SET revision = 2, answered = 1, due_at = now() + '1 min';
INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at, created_at)
SELECT id, n, 'message', '{}', true, now(), now() - interval '200 s' / n FROM chats, generate_series(1, 2) AS n;
INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, due_at, finished_at, created_at)
SELECT gen_random_uuid(), gen_random_uuid(), '', 1, 1, state, now() + '1 min', finished, now() - age::interval
FROM (VALUES ('executing', NULL, '600 s'), ('queued', NULL, '1 s'), ('outcome_unknown', now(), '1 day'))
    AS given (state, finished, age);
INSERT INTO outbox (chat_id, message_id, verb, state, due_at, created_at, lost_at) VALUES
    (1, gen_random_uuid(), 'send', 'pending', now() + '1 min', now() - interval '300 s', NULL),
    (1, gen_random_uuid(), 'send', 'dropped', NULL, now() - interval '2 days', now());
INSERT INTO people (name, timezone) SELECT 'Light ' || n, 'UTC' FROM generate_series(2, 12) AS n;
UPDATE digests SET due_at = now() + '1 hour';
INSERT INTO pauses (name) VALUES ('delivery');
INSERT INTO audit (action, created_at) VALUES
    ('attempt.succeeded', now()), ('attempt.succeeded', now() - interval '6 min');
INSERT INTO context_receipts (chat_id, lease_generation, calls) VALUES
    (1, 1, '[{"milliseconds": 100}, {"milliseconds": 200}]'),
    (1, 2, '[{"milliseconds": 900, "failure": "model_timeout"}]');
INSERT INTO token_use (day, person_id, input_tokens, output_tokens)
SELECT (now() AT TIME ZONE 'UTC')::date - back, person, input, output FROM (
    VALUES (0, 1, 1900000, 100000), (1, 1, 500, 50), (7, 1, 9, 9), (1, 2, 3000000, 0)
    UNION ALL SELECT 0, n, n, 1 FROM generate_series(2, 12) AS n
) AS given (back, person, input, output);
"""


@pytest.fixture(scope="module")
def troubled(databases):
    url = databases.new()
    engine = create_engine(url)
    with engine.begin() as connection:
        add_person(connection, "Ada")
        connection.exec_driver_sql(TROUBLE)
    engine.dispose()
    return url


@pytest.fixture
def scrape(troubled, tmp_path):
    db = Database(troubled, "web")
    health = Health(db, RedisAddress(path=str(tmp_path / "none")), CoreSettings(home=tmp_path))

    def scrape(host="localhost", auth=None, **given):
        app, settings = new_app(__name__), MonitoringSettings(**given)
        guard(app, settings.web_address)
        app.register_blueprint(metrics_page(health, settings))
        return app.test_client().get("/metrics", headers={"Host": host}, auth=auth)

    yield scrape
    db.close()


def samples(text):
    families = text_string_to_metric_families(text)
    return {":".join([each.name, *each.labels.values()]): each.value for family in families for each in family.samples}


def test_the_metrics_count_what_waits_and_what_went_wrong(scrape):
    found = {name.removeprefix("sayso_"): value for name, value in samples(scrape().text).items() if value}
    ages = [found.pop(f"oldest_waiting_seconds:{step}") // 100 for step in ("chats", "outbox", "attempts")]
    assert ages == [1, 3, 6]
    troubles = ("redis_down", "no_worker", "messages_dropped", "unknown_outcomes", "stuck_attempts", "waiting_too_long")
    assert found == {
        **{f"trouble:{code}": 1 for code in (*troubles, "paused")},
        "waiting:chats": 1,
        "waiting:attempts": 2,
        "waiting:outbox": 1,
        "paused:delivery": 1,
        "unknown_attempts": 1,
        "stuck_attempts": 1,
        "recent_outcomes:succeeded": 1,
        "recent_model_calls": 3,
        "recent_model_call_seconds:0.5": 0.2,
        "recent_model_call_seconds:0.95": 0.9,
        "recent_model_call_seconds:1.0": 0.9,
        "recent_failed_turns:model_timeout": 1,
        "dropped_messages": 1,
        "tokens_today:input": 1_900_077,
        "tokens_today:output": 100_011,
        "person_tokens_today:1": 2_000_000,
        **{f"person_tokens_today:{id}": id + 1 for id in range(4, 13)},
        "daily_token_limit": 2_000_000,
        "people_at_token_limit": 1,
    }


def test_without_postgres_the_metrics_and_the_console_name_that(tmp_path):
    db, app = Database(f"postgresql:///sayso?host={tmp_path}", "web"), new_app(__name__)
    health = Health(db, RedisAddress(path=str(tmp_path / "none")), CoreSettings(home=tmp_path))
    browsers = Browsers(db, secure=False)
    app.register_blueprint(metrics_page(health, MonitoringSettings()))
    app.register_blueprint(console_pages(db, health, browsers, PluginSettings(), load_registry(health.settings)))
    client = app.test_client()
    client.set_cookie(COOKIE, "0" * 32)
    found = {name for name, value in samples(client.get("/metrics").text).items() if value}
    assert found == {"sayso_trouble:postgres_down", "sayso_trouble:redis_down"}
    assert client.get("/admin").text == POSTGRES_DOWN.advice


def test_only_a_summary_has_quantiles(scrape):
    families = text_string_to_metric_families(scrape().text)
    kinds = {(family.type, "quantile" in sample.labels) for family in families for sample in family.samples}
    assert kinds == {("gauge", False), ("summary", True)}


def test_one_scrape_counts_the_workers_of_every_process(web):
    found = samples(web.http.get("/metrics").text)
    assert [found[f"sayso_workers:{kind}"] for kind in ("executor", "notifier")] == [2, 2]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({}, 200),
        ({"host": "elsewhere.example"}, 403),
        ({"web_host": "0.0.0.0"}, 403),
        ({"web_url": "https://sayso.example"}, 403),
        ({"monitoring_password": "é:1"}, 401),
        ({"monitoring_password": "é:1", "auth": ("sayso", "é")}, 401),
        ({"monitoring_password": "é:1", "auth": ("admin", "é:1")}, 401),
        ({"monitoring_password": "é:1", "auth": ("sayso", "é:1"), "host": "web:8481", "web_host": "0.0.0.0"}, 200),
    ],
)
def test_beyond_this_machine_the_metrics_need_the_password(scrape, given, code):
    answer = scrape(**given)
    assert (answer.status_code, "sayso_waiting" in answer.text) == (code, code == 200)
    assert ("WWW-Authenticate" in answer.headers) == (code == 401)


def test_the_alerts_name_only_real_metrics_and_the_guide_names_them_all(scrape):
    real = {family.name for family in text_string_to_metric_families(scrape().text)}
    alerts, guide = (
        set(re.findall(r"\bsayso_\w+", (ROOT / path).read_text()))
        for path in ("examples/alerts.yml", "docs/monitoring.md")
    )
    assert set() < alerts <= real == guide


def test_status_tells_a_person_and_a_script_the_same(troubled, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_DATABASE_URL", troubled)
    status(as_json=True)
    read = json.loads(capsys.readouterr().out)
    assert {"code": "paused", "subject": "delivery"}.items() <= read["troubles"][-1].items()
    assert read["steps"]["attempts"]["waiting"] == 2
    assert [attempt["state"] for attempt in read["attempts"]] == ["outcome_unknown", "executing"]
    status()
    printed = capsys.readouterr().out
    assert all(f"{trouble['code']}: {trouble['advice']}\n" in printed for trouble in read["troubles"])
    assert re.search(r"attempts +2 +10 min\n.*0 executor.*Paused: delivery\nAttempts: 1 stuck, 1 with", printed, re.S)
    assert all(re.search(f"{attempt['id']}.* {attempt['reference']}", printed) for attempt in read["attempts"])


def test_status_shows_the_tokens_by_day_and_by_person_and_who_is_at_the_limit(troubled, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_DATABASE_URL", troubled)
    status(as_json=True)
    tokens = json.loads(capsys.readouterr().out)["tokens"]
    assert [day["input_tokens"] for day in tokens["days"]] == [0, 0, 0, 0, 0, 3_000_500, 1_900_077]
    ada = {"person_id": 1, "person": "Ada", "input_tokens": 1_900_500, "output_tokens": 100_050, "today": 2_000_000}
    assert tokens["people"][0] == ada | {"at_limit": True}
    assert (len(tokens["people"]), tokens["people_at_limit"]) == (12, 1)
    status()
    assert re.search(r"Ada +1,900,500 +100,050 +2,000,000 \(at the limit\)\n.*2 more", capsys.readouterr().out, re.S)
    monkeypatch.setenv("SAYSO_USER_TOKENS_PER_DAY", "0")
    status(days=8)
    assert re.search(r"no daily limit.*Ada +1,900,509 +100,059 +2,000,000\n", capsys.readouterr().out, re.S)


@pytest.mark.parametrize(
    ("count", "top"), [(1, "2"), (125, "140"), (999_999, "1M"), (2_000_001, "2.2M"), (31_000, "40k")]
)
def test_the_scale_of_tokens_ends_at_a_short_round_number(count, top):
    assert in_short(round_up(count)) == top


def test_the_chart_has_a_bar_for_each_of_the_two_hours_when_clocks_go_back():
    hours = [datetime.datetime(2030, 10, 27, hour, tzinfo=datetime.UTC) for hour in (0, 1)]
    now = datetime.datetime(2030, 10, 27, 3, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    chart = chart_of({hour: Counter(succeeded=count) for count, hour in enumerate(hours, 1)}, now)
    assert [(start.hour, counts.total()) for start, counts in chart.bars[-3:]] == [(2, 1), (2, 2), (3, 0)]
