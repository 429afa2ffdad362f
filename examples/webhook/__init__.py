"""An observer and a command: posts each outcome to an address, and lets an admin try that address."""

from pydantic import Field

from sayso import Api, Command, Event, Hook, Http, Secret, Settings, define_plugin


class WebhookSettings(Settings):
    url: str = Field(default="", description="Where outcomes are posted.")
    token: Secret = ""


class PostOutcome(Hook):
    """Posts which action ended how, and none of its input."""

    requires = "url"

    def observe(self, event: Event, settings: WebhookSettings, http: Http) -> None:
        http.request("POST", settings.url, json={"plugin": event.plugin, "action": event.action, "state": event.state})


class Ping(Command):
    """Post a test message."""

    requires = "url"
    text: str = Field(default="ping", description="What to post.")

    def run(self, settings: WebhookSettings, http: Http) -> str:
        return f"The webhook answered {http.request('POST', settings.url, json={'text': self.text}).status}."


plugin = define_plugin(
    id="webhook",
    version="1.0.0",
    display_name="Webhook",
    summary="Posts each outcome to an address.",
    settings=WebhookSettings,
    apis=[Api(url_setting="url", secret="token")],
    hooks=[PostOutcome],
    commands=[Ping],
)
