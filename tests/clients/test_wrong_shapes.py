"""Responses with status 200 that are not what was asked for."""

import pytest

from sayso_cli.doctor import services
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.telegram.client import TelegramError
from tests.fakes.media import seen
from tests.fakes.server import Server, answer
from tests.fakes.telegram_faults import Fault

METHODS = ["getUpdates", "getMe", "getFile", "getWebhookInfo", "setWebhook", "sendMessage", "editMessageText"]


def test_a_bot_api_result_of_the_wrong_shape_is_an_outage(telegram, bot):
    cases = [(method, result) for method in METHODS for result in (None, False, "text", 7, [None])]
    cases += [("getUpdates", [{}]), ("getMe", {}), ("getWebhookInfo", {"url": 1}), ("sendMessage", {"message_id": ""})]
    for method, result in cases:
        fault = Fault(lambda _, result=result: answer(200, {"ok": True, "result": result}))
        with telegram.fail(method, fault), pytest.raises(TelegramError, match="unavailable"):
            bot.call(method)


def test_the_doctor_passes_no_error_that_comes_with_status_200(monkeypatch):
    errors = [
        {"code": 500, "msg": "404 NOT_FOUND", "success": False},
        {"error": {"code": "1305", "message": "Overloaded"}},
        {"error": {"code": "1113"}},
        {"error": {"code": "invalid_api_key"}},
        b"<html>Sign in to this network</html>",
    ]
    with Server(lambda request: reply) as server:
        monkeypatch.setenv("SAYSO_TYPEFULLY_URL", server.url)
        monkeypatch.setenv("SAYSO_TYPEFULLY_API_KEY", "k")
        monkeypatch.setenv("SAYSO_TYPEFULLY_ACCOUNTS", "a=1")
        keys = {"voice_api_key": "k", "vision_api_key": "k", "voice_url": server.url, "vision_url": server.url}
        media = MediaSettings(model_allowed_hosts="127.0.0.1", **keys)

        def at_fault():
            findings = [*services.check_media(media), *services.check_built_in_plugins()]
            return [finding.subject for finding in findings if finding.is_fault]

        for error in errors:
            reply = answer(200, error)
            assert at_fault() == ["Voice", "Photos", "Typefully a"], error
        reply = answer(200, {})
        assert at_fault() == ["Photos"]
        reply = seen("", finish_reason="length")
        assert at_fault() == []
