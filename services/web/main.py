"""The web chat's process."""

from shared.serving import new_app, serve
from shared.wiring import wire


def main() -> None:
    settings = wire("web").settings
    app = new_app(__name__)
    app.add_url_rule("/healthz", "healthz", lambda: "ok")
    serve(app, settings.web_host, settings.web_port, "SAYSO_WEB_PORT")
