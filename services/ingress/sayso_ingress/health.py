"""The health checks: whether this process is alive, and whether Sayso as a whole can do its job."""

from flask import Flask

from sayso_ingress.telegram.link_state import Link
from sayso_shared.admin.health import Health, find_link_outage
from sayso_shared.workers.serving import PLAIN_TEXT


def add_health(app: Flask, health: Health, link: Link | None) -> None:
    @app.get("/healthz")
    def alive() -> tuple[str, dict[str, str]]:
        return "Alive.\n", PLAIN_TEXT

    @app.get("/readyz")
    def ready() -> tuple[str, int, dict[str, str]]:
        # This ingress knows of its own link before Postgres does, and also while Postgres is down.
        own = list(find_link_outage(link.state)) if link else []
        if outages := dict.fromkeys([*health.find_outages(), *own]):
            return "".join(f"{outage.advice}\n" for outage in outages), 503, PLAIN_TEXT
        return "Ready.\n", 200, PLAIN_TEXT
