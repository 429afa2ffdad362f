"""Checks of the outside services. They make the smallest real call, and change nothing."""

from collections.abc import Iterator
from typing import Any

from pydantic import SecretStr

from sayso import Refused
from sayso_cli.doctor.findings import Finding, fault
from sayso_cli.doctor.model_server import NO_BALANCE_ADVICE
from sayso_ingress.telegram.connection import link_code
from sayso_ingress.telegram.webhook import PATH
from sayso_plugins import BUILT_IN, PROBES
from sayso_runtime.model.wire import chat_completions
from sayso_runtime.model.wire.failures import NO_BALANCE, classify, reports_error
from sayso_runtime.model.wire.quirks import quirks_of
from sayso_shared import strict_json
from sayso_shared.admin.troubles import ADVICE
from sayso_shared.http import HttpClient, HttpError
from sayso_shared.plugin_host.built_in_settings import load_secrets, load_settings
from sayso_shared.settings.groups import WebhookSettings
from sayso_shared.settings.model_groups import MediaSettings
from sayso_shared.telegram.client import Telegram, TelegramError

LISTEN_SECONDS = 3


def check_telegram(settings: WebhookSettings, *, may_have_ingress: bool) -> Iterator[Finding]:
    """Yield findings about the bot's token, and about whether updates can reach Sayso.

    A live ingress finds another poller by itself, and a poll from here would displace it.
    """
    if not settings.telegram_token:
        yield Finding("Telegram", "No token is set, so only the web chat runs.")
        return
    telegram = Telegram(settings)
    try:
        yield Finding("Telegram", f"The token is @{telegram.call('getMe')['username']}'s.")
        webhook = telegram.call("getWebhookInfo")
        if settings.public_url:
            yield _webhook(webhook, settings.public_url + PATH)
        elif webhook["url"]:
            raise TelegramError("webhook_active")
        elif not may_have_ingress:
            # With no offset this confirms nothing. Another poller would displace it.
            telegram.call("getUpdates", {"timeout": LISTEN_SECONDS, "limit": 1}, timeout=LISTEN_SECONDS + 10)
    except TelegramError as error:
        yield fault("Telegram", ADVICE[link_code(error)])


def _webhook(info: dict[str, Any], ours: str) -> Finding:
    if info["url"] != ours:
        return fault(
            "Webhook", "Telegram does not have SAYSO_PUBLIC_URL as the webhook; restart the ingress to set it."
        )
    if info.get("pending_update_count") and (error := info.get("last_error_message")):
        cause = "".join(filter(str.isprintable, error[:200]))
        return fault("Webhook", f"Telegram cannot deliver ({cause}); check that SAYSO_PUBLIC_URL reaches the ingress.")
    return Finding("Webhook", "Telegram has it.")


def check_media(media: MediaSettings) -> Iterator[Finding]:
    """Yield a finding for the voice service and for the photo service, if their keys are set."""
    if media.voice_api_key:
        yield _probe(
            "Voice", media.voice_url, media.voice_api_key, "GET", "/models", "SAYSO_VOICE_API_KEY", may_lack=True
        )
    if media.vision_api_key:
        server, said = media.vision_server, [{"role": "user", "content": "Hello"}]
        hello = {"model": server.model, quirks_of(server).limit_field: 16, "messages": said}
        base, path = chat_completions.endpoint(server.url)
        advice = "SAYSO_VISION_API_KEY and SAYSO_VISION_MODEL"
        yield _probe(
            "Photos",
            base,
            media.vision_api_key,
            "POST",
            path,
            advice,
            holds="choices",
            provider=server.provider,
            json=hello,
        )


def check_built_in_plugins() -> Iterator[Finding]:
    """Try the API of each built-in plugin that has probes, if its key is set."""
    for plugin in BUILT_IN:
        if (probes := PROBES.get(plugin.manifest.id)) and (secrets := load_secrets(plugin)):
            [api], settings = plugin.manifest.apis, load_settings(plugin)
            try:
                for subject, path, advice in probes(settings):
                    yield _probe(subject, api.address(settings), SecretStr(secrets[api.secret]), "GET", path, advice)
            except Refused as refusal:
                yield fault(plugin.manifest.display_name, str(refusal))


def _probe(
    subject: str,
    url: str,
    key: SecretStr,
    method: str,
    path: str,
    settings: str,
    *,
    may_lack: bool = False,
    holds: str | None = None,
    provider: str | None = None,
    **parts: Any,
) -> Finding:
    """Make one request to a service and return the finding, which names `settings` if the service refuses.

    `may_lack` is for a route that a working server need not have. `holds` is a field that a real response fills.
    `provider` names the model provider that runs the service, if one does.
    """
    try:
        response = HttpClient(url, {"Authorization": f"Bearer {key.get_secret_value()}"}).request(
            method, path, timeout=20, **parts
        )
    except HttpError:
        return fault(subject, "It cannot be reached; check the network and its address.")
    try:
        body = strict_json.loads(response.content)
    except ValueError:
        body = None
    if may_lack and response.status_code in (404, 405):
        return Finding(subject, "It answers.")
    if (number := classify(response.status_code, body, provider).number) in NO_BALANCE:
        return fault(subject, NO_BALANCE_ADVICE)
    if not response.is_success:
        return fault(subject, f"It answers with status {response.status_code}; check {settings}.")
    if reports_error(body):
        error = f"error {number}" if number else "an error"
        return fault(subject, f"It answers with {error}; check its address and {settings}, or try again later.")
    if not isinstance(body, dict) or (holds and not body.get(holds)):
        return fault(subject, "Something else answers in its place; check its address.")
    return Finding(subject, "It answers.")
