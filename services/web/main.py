"""The web service: the chat as a second channel, with the person's todos beside it, the console and the metrics."""

import gevent
from gevent.event import Event

from services.web.agenda import agenda_pages
from services.web.browsers import Browsers, bind_forms
from services.web.chat import chat_pages
from services.web.console.pages import console_pages
from services.web.guards import guard
from services.web.listener import Listener
from services.web.metrics import metrics_page
from services.web.problems import as_page
from services.web.sign_in import sign_in_pages
from services.web.todos import TodoLists
from services.web.updates import update_stream
from shared.intake import Intake
from shared.serving import new_app, serve
from shared.settings import MonitoringSettings, PluginSettings, load
from shared.wiring import wire


def main() -> None:
    wiring = wire("web")
    settings, db = wiring.settings, wiring.db
    registry = wiring.registry()
    intake = Intake(db, wiring.doorbells, registry, "web", settings.user_messages_per_minute)
    browsers = Browsers(db, secure=settings.web_address.lower().startswith("https:"))
    stopping = Event()
    listener = Listener(db, stopping)

    app = new_app(__name__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    guard(app, settings.web_address)
    app.after_request(as_page)
    app.url_defaults(bind_forms)
    app.add_url_rule("/healthz", "healthz", lambda: {"alive": True})
    app.register_blueprint(sign_in_pages(db, browsers, listener))
    app.register_blueprint(chat_pages(db, browsers, listener, intake, registry))
    app.register_blueprint(agenda_pages(db, browsers, listener, intake, registry))
    app.register_blueprint(update_stream(db, browsers, listener, TodoLists(db, registry), stopping))
    app.register_blueprint(console_pages(db, browsers, load(PluginSettings), registry))
    app.register_blueprint(metrics_page(db, load(MonitoringSettings)))

    gevent.spawn(listener.run)
    serve(app, settings.web_host, settings.web_port, "SAYSO_WEB_PORT", stopping)
