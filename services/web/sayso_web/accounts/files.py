"""The files that plugins have stored for a person, which only that person can download or delete."""

from flask import Blueprint, Response, abort, g, redirect, url_for
from flask.typing import ResponseReturnValue

from sayso.account_writes import ATTACHMENT_NAME
from sayso_shared.db.database import Database
from sayso_shared.plugin_host import attachments
from sayso_shared.plugin_host.registry import Registry
from sayso_web.browsers import Browsers, Visitor
from sayso_web.forms import note_posting

NO_SUCH_FILE = "You have no such file."


def own_file_pages(db: Database, browsers: Browsers, registry: Registry) -> Blueprint:
    pages = Blueprint("own_files", __name__, url_prefix="/accounts/<id>/files/<name>")
    pages.before_request(browsers.admit)

    @pages.app_template_global()
    def may_have_files() -> bool:
        actions = (action for plugin in registry.plugins for action in plugin.manifest.actions)
        return any("OwnAttachments" in action.methods.get("execute", ()) for action in actions)

    @pages.app_template_global()
    def own_files(visitor: Visitor) -> list[tuple[str, str, str, int]]:
        """Return each of the visitor's files: its plugin's id and name, and its own name and size."""
        with db.begin() as connection:
            return [
                (plugin.manifest.id, plugin.manifest.display_name, name, size)
                for plugin in registry.plugins
                if plugin.is_installed
                for name, size in attachments.own_sizes(connection, plugin.manifest.id, visitor.person_id).items()
            ]

    def check_names(*names: str) -> None:
        if not all(map(ATTACHMENT_NAME.fullmatch, names)):
            abort(404, NO_SUCH_FILE)

    @pages.get("")
    def download(id: str, name: str) -> Response:
        check_names(id, name)
        with db.begin() as connection:
            content = attachments.read_own(connection, id, g.visitor.person_id, name)
        if content is None:
            abort(404, NO_SUCH_FILE)
        # Whatever its name says, a plugin's file is never shown as a page of Sayso's.
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(content, mimetype="application/octet-stream", headers=headers)

    @pages.post("/delete")
    def delete(id: str, name: str) -> ResponseReturnValue:
        check_names(id, name)
        with db.begin() as connection:
            if note_posting(connection).is_first:
                attachments.write_own(connection, id, g.visitor.person_id, {name: None})
        return redirect(url_for("accounts.page", done="deleted"), 303)

    return pages
