"""`init` leads from nothing to a linked bot, and `doctor` finds each common mistake and says its fix."""

import os
import re
import stat

import pytest
from typer.testing import CliRunner

from sayso_cli.connecting import transaction
from sayso_cli.doctor import installation, model_server, services
from sayso_cli.main import app
from sayso_cli.settings.checks import misspelt_settings
from sayso_shared.people.people import add_person
from sayso_shared.settings.groups import WebhookSettings
from sayso_shared.settings.model_groups import MediaSettings
from tests.fakes import FakeModel, FakeTelegram
from tests.fakes.model_scripts import fails
from tests.fakes.server import Server, answer
from tests.fakes.telegram_faults import refuse
from tests.kit.commands import run_command
from tests.kit.installation import Installation
from tests.kit.stores import sql
from tests.kit.waiting import free_port


def faults(findings):
    return [finding.text for finding in findings if finding.is_fault]


def test_init_leads_to_a_linked_bot_that_the_doctor_finds_well(tmp_path, monkeypatch, database_url):
    monkeypatch.chdir(tmp_path)
    unset = dict.fromkeys(
        ["telegram_token", "model_api_key", "model_url", "public_url", "voice_api_key", "vision_api_key"]
    )
    with Installation(tmp_path, database_url, **unset) as sayso:
        sayso.telegram.api.webhook_url = "http://127.0.0.1/old"
        answers = ["not a token", "1:revoked", sayso.telegram.token, "", "", "Mars/Base", "Asia/Tokyo", "y"]
        env = sayso.env | {"SAYSO_TIMEZONE": "UTC"}
        done = run_command(["init"], env, "\n".join(answers) + "\n")
        assert done.returncode == 0, done.stderr
        for said in ("must be a token", "refuses", "is @sayso_bot", "such as Europe", "Unset SAYSO_TIMEZONE"):
            assert said in done.stdout
        assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
        sayso.start()
        sayso.telegram.deliver(
            sayso.telegram.message(42, "/start " + re.search(r"sayso_bot\?start=(\w+)", done.stdout)[1])
        )
        assert "Asia/Tokyo" in sayso.telegram.wait_for_message(42).text
        report = sayso.cli("doctor")
        assert ("FIX" in report, report.count("ok  ")) == (False, 5)


@pytest.fixture
def telegram():
    with FakeTelegram() as telegram:
        telegram.check = lambda may_have_ingress=False, **settings: faults(
            services.check_telegram(
                WebhookSettings(**{"telegram_token": telegram.token, "telegram_api_url": telegram.url} | settings),
                may_have_ingress=may_have_ingress,
            )
        )
        yield telegram


def test_a_bad_token(telegram):
    assert "@BotFather" in telegram.check(telegram_token="1:revoked")[0]


def test_a_webhook_left_set_or_missing(telegram):
    telegram.api.webhook_url = "http://127.0.0.1/old"
    assert "sayso doctor --delete-webhook" in telegram.check()[0]
    assert "restart the ingress" in telegram.check(public_url="http://127.0.0.1")[0]


def test_a_second_poller_is_found_without_displacing_our_own(telegram):
    assert telegram.check(may_have_ingress=True) == []
    assert not telegram.calls_to("getUpdates")
    telegram.fail("getUpdates", refuse(409, "Conflict: terminated by other getUpdates request"))
    assert "Another program is polling" in telegram.check()[0]


def test_without_postgres_the_doctor_does_not_poll_since_our_own_ingress_may(monkeypatch, tmp_path):
    with FakeTelegram() as telegram:
        monkeypatch.setenv("SAYSO_TELEGRAM_TOKEN", telegram.token)
        monkeypatch.setenv("SAYSO_TELEGRAM_API_URL", telegram.url)
        monkeypatch.setenv("SAYSO_DATABASE_URL", f"postgresql:///sayso?host={tmp_path}")
        monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
        report = run_command(["doctor"], dict(os.environ)).stdout
        assert ("FIX Postgres" in report, "ok  Telegram" in report) == (True, True)
        assert not telegram.calls_to("getUpdates")


@pytest.mark.parametrize(
    ("status", "code", "advice"), [(429, "1113", "Standard key"), (401, "1000", "SAYSO_MODEL_API_KEY")]
)
def test_the_wrong_kind_of_key(status, code, advice):
    with FakeModel() as model:
        settings = MediaSettings(
            model_provider="zai", model_url=model.url, model_api_key=model.key, model_allowed_hosts="127.0.0.1"
        )
        assert not model_server.check_model(settings).is_fault
        model.on("Hello", fails(status, {"error": {"code": code}}))
        assert advice in model_server.check_model(settings).text


def test_the_other_services(monkeypatch):
    replies = {"/models": answer(404, {}), "/chat/completions": answer(429, {"error": {"code": "1113"}})}
    replies |= {"/social-sets/1/": answer(200, {}), "/social-sets/2/": answer(404, b"")}
    with Server(lambda request: replies[request.path]) as server:
        keys = {"voice_api_key": "k", "vision_api_key": "k", "voice_url": server.url, "vision_url": server.url}
        media = MediaSettings(model_allowed_hosts="127.0.0.1", **keys)
        monkeypatch.setenv("SAYSO_TYPEFULLY_URL", server.url)
        assert not list(services.check_built_in_plugins())
        monkeypatch.setenv("SAYSO_TYPEFULLY_API_KEY", "k")
        [advice] = faults(services.check_built_in_plugins())
        assert advice == "The plugin stays off until SAYSO_TYPEFULLY_ACCOUNTS has name=social_set_id."
        monkeypatch.setenv("SAYSO_TYPEFULLY_ACCOUNTS", "a=1,b=2")
        findings = [*services.check_media(media), *services.check_built_in_plugins()]
    found = {finding.subject: finding.is_fault for finding in findings}
    assert found == {"Voice": False, "Photos": True, "Typefully a": False, "Typefully b": True}


def test_a_missing_worker_a_pause_a_missing_redis_and_a_pending_migration(monkeypatch, database_url):
    monkeypatch.setenv("SAYSO_DATABASE_URL", database_url)
    monkeypatch.setenv("SAYSO_REDIS_URL", f"redis://127.0.0.1:{free_port()}")
    sql(database_url, "INSERT INTO pauses (name) VALUES ('delivery')")
    queues, workers, _, _, pause = faults(installation.check_installation().findings)
    assert "`sayso resume delivery`" in pause
    assert ("`sayso up`" in workers, "SAYSO_REDIS_URL" in queues) == (True, True)
    sql(database_url, "DROP TABLE alembic_version")
    assert "`sayso migrate`" in faults(installation.check_installation().findings)[0]


def test_a_dropped_message_and_a_person_who_blocked_the_bot_are_told_but_are_no_faults(monkeypatch, database_url):
    monkeypatch.setenv("SAYSO_DATABASE_URL", database_url)
    monkeypatch.setenv("SAYSO_REDIS_URL", f"redis://127.0.0.1:{free_port()}")
    with transaction(database_url) as connection:
        add_person(connection, "Ada", telegram_id=7)
        connection.exec_driver_sql(
            "UPDATE chats SET blocked = true WHERE channel <> 'web';"
            "INSERT INTO outbox (chat_id, message_id, verb, state, lost_at)"
            " SELECT id, gen_random_uuid(), 'send', 'dropped', now() FROM chats WHERE blocked"
        )
    *_, dropped, unreachable = installation.check_installation().findings
    assert str(dropped).startswith("FYI Outbox: Sayso dropped 1 message")
    assert str(unreachable).startswith("FYI People: The bot cannot reach 1 person")
    assert faults([dropped, unreachable]) == []


def test_a_proxy_that_is_only_in_the_env_file_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("https_proxy=http://127.0.0.1:9\nNO_PROXY=localhost\n")
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "localhost")
    assert [sentence.partition(";")[0] for sentence in misspelt_settings()] == ["https_proxy has no effect in .env"]


def test_misspelt_settings_are_named_before_the_refusal_that_they_cause(monkeypatch):
    for name in ("SAYSO_MODEL_API_KY", "SAYSO_DB_URL", "SAYSO_MCP_TOKEN", "SAYSO_MODEL_NAME"):
        monkeypatch.setenv(name, "x")
    monkeypatch.setenv("SAYSO_MODEL_URL", "http://127.0.0.1")
    monkeypatch.setenv("SAYSO_MODEL_ALLOWED_HOSTS", "127.0.0.1")
    result = CliRunner().invoke(app, ["doctor"])
    assert result.stdout.splitlines() == [
        "FIX Settings: SAYSO_DB_URL is not a setting; docs/settings.md lists them.",
        "FIX Settings: SAYSO_MODEL_API_KY is not a setting; did you mean SAYSO_MODEL_API_KEY?",
    ]
    assert "needs SAYSO_MODEL_API_KEY" in str(result.exception)
