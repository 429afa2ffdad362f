"""The chat page, and the two things that a person can do on it: say something, and tap a button."""

import dataclasses
import re

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from services.web.browsers import SIGNED_OUT, Browsers, Visitor
from services.web.listener import Listener
from services.web.transcript import Mark, latest_inputs, read_page
from shared.database import Database
from shared.inputs import LONGEST_TEXT, Command, Text, read_typed
from shared.intake import TOO_FAST, Intake
from shared.messages import storable
from shared.registry import Authority, Registry

TOO_LONG = f"A message can have up to {LONGEST_TEXT:,} characters. Shorten this one and send it again."
MOST_EXAMPLES = 4


def chat_pages(db: Database, browsers: Browsers, listener: Listener, intake: Intake, registry: Registry) -> Blueprint:
    pages = Blueprint("chat", __name__)

    @pages.get("/")
    def page() -> ResponseReturnValue:
        if not (visitor := browsers.visitor()):
            return render_template("signed_out.html"), 401
        return render_template("chat.html", visitor=visitor, examples=_examples(registry, visitor))

    @pages.get("/chat/earlier")
    def earlier() -> ResponseReturnValue:
        page = read_page(db, browsers.require_visitor(), before=Mark.read(request.args.get("before", "")))
        return {"entries": page.entries, "earlier": page.earlier and str(page.earlier)}

    @pages.post("/chat/messages")
    def say() -> ResponseReturnValue:
        visitor = browsers.require_visitor()
        body = _read_body()
        verdict = intake.accept(_key(visitor), visitor.address, body, visitor.now)
        if verdict == "stranger":
            abort(401, SIGNED_OUT)
        # A skipped message uses up its key too, and the answer that said so may never have arrived.
        if verdict == "limited" or (
            verdict == "repeated" and dataclasses.asdict(body) not in latest_inputs(db, visitor)
        ):
            abort(429, TOO_FAST)
        listener.announce(visitor.chat_id)
        return "", 204

    @pages.post("/chat/taps")
    def tap() -> ResponseReturnValue:
        visitor = browsers.require_visitor()
        toast = intake.tap(_key(visitor), visitor.address, request.form.get("data", ""))
        listener.announce(visitor.chat_id)
        return {"toast": toast}

    @pages.errorhandler(413)
    def too_large(_error: Exception) -> ResponseReturnValue:
        return TOO_LONG, 413, {"Content-Type": "text/plain; charset=utf-8"}

    return pages


def _key(visitor: Visitor) -> str:
    """The browser makes the id and repeats it on a retry."""
    return f"web:{visitor.person_id}:{_read_id('id') or abort(400, 'The request needs an id.')}"


def _read_id(field: str) -> str | None:
    id = request.form.get(field, "")
    if not re.fullmatch("[0-9A-Za-z-]{0,64}", id):
        abort(400, f"The request's {field} must be at most 64 letters, digits or hyphens.")
    return id or None


def _read_body() -> Text | Command:
    text = storable(request.form.get("text", "")).strip()
    if not text:
        abort(400, "Write a message first.")
    if len(text) > LONGEST_TEXT:
        abort(413)
    body = read_typed(text)
    return dataclasses.replace(body, reply_to=_read_id("reply_to")) if isinstance(body, Text) else body


def _examples(registry: Registry, visitor: Visitor) -> list[str]:
    """From the plugins that this person may use: each one's first example, then each one's second."""
    catalog = registry.catalog(Authority(True, visitor.role, "web", visitor.revoked))
    manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
    ranked = [pair for manifest in manifests for pair in enumerate(manifest.examples)]
    return [example for _, example in sorted(ranked, key=lambda pair: pair[0])[:MOST_EXAMPLES]]
