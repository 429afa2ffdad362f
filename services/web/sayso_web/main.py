"""Puts the web service's pages together, and serves them."""

from gevent.event import Event

from sayso_shared.bootstrap import Bootstrap
from sayso_shared.chat.intake import Intake
from sayso_shared.settings.groups import MonitoringSettings, PluginSettings, load
from sayso_shared.workers.loops import keep_running
from sayso_shared.workers.serving import new_app, serve
from sayso_web.accounts.files import own_file_pages
from sayso_web.accounts.pages import account_pages
from sayso_web.agents import own_agent_pages
from sayso_web.alerting import watch_notifier
from sayso_web.assets import KEEP_SECONDS, assets_path
from sayso_web.browsers import Browsers, bind_forms
from sayso_web.chat.inbox import inbox_pages
from sayso_web.chat.pages import chat_pages
from sayso_web.chat.sending import Sender
from sayso_web.console.pages import console_pages
from sayso_web.drawing import day
from sayso_web.forms import form_id_field
from sayso_web.guards import guard
from sayso_web.listener import Listener
from sayso_web.metrics import metrics_page
from sayso_web.problems import as_page
from sayso_web.sign_in import sign_in_pages
from sayso_web.todos.approving import Approving
from sayso_web.todos.pages import todo_pages
from sayso_web.todos.reading import TodoLists
from sayso_web.updates import update_stream


def main(boot: Bootstrap) -> None:
    settings, db = boot.settings, boot.db
    registry, plugin_settings = boot.registry(), load(PluginSettings)
    intake = Intake(db, boot.doorbells, registry, "web", settings.user_messages_per_minute)
    browsers = Browsers(db, secure=settings.web_address.lower().startswith("https:"))
    stopping = Event()
    listener = Listener(db)
    sender, lists = Sender(db, intake, listener), TodoLists(db, registry)

    app = new_app(__name__, static_url_path=assets_path())
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = KEEP_SECONDS
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.add_template_global(day)
    app.add_template_global(form_id_field)
    guard(app, settings.web_address)
    app.after_request(as_page)
    app.url_defaults(bind_forms)
    app.add_url_rule("/healthz", "healthz", lambda: {"alive": True})
    app.register_blueprint(sign_in_pages(db, browsers, listener))
    app.register_blueprint(chat_pages(db, browsers, sender, registry))
    app.register_blueprint(todo_pages(browsers, lists, Approving(db, listener, sender, registry)))
    app.register_blueprint(inbox_pages(browsers, sender))
    app.register_blueprint(update_stream(db, browsers, listener, lists, stopping))
    app.register_blueprint(account_pages(db, browsers, plugin_settings, registry))
    app.register_blueprint(own_file_pages(db, browsers, registry))
    app.register_blueprint(own_agent_pages(db, browsers))
    app.register_blueprint(console_pages(db, boot.health, browsers, plugin_settings, registry))
    app.register_blueprint(metrics_page(boot.health, load(MonitoringSettings)))

    keep_running("listener", listener.run)
    keep_running("alerts", watch_notifier(db, listener).run)
    serve(app, settings.web_host, settings.web_port, "SAYSO_WEB_PORT", stopping)
