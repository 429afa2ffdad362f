"""The chat page, and the two things that a person can do on it: say something, and tap a button."""

import dataclasses

from flask import Blueprint, abort, g, render_template, request
from flask.typing import ResponseReturnValue

from sayso_shared.chat.inputs import LONGEST_TEXT, SlashCommand, Text, read_typed
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.text import storable
from sayso_shared.workers.serving import PLAIN_TEXT
from sayso_web.browsers import Browsers, Visitor
from sayso_web.chat.sending import Sender, read_key
from sayso_web.chat.spent_buttons import find_spent_buttons
from sayso_web.chat.transcript import Mark, Transcripts
from sayso_web.forms import read_id

TOO_LONG = f"A message can have up to {LONGEST_TEXT:,} characters. Shorten this one and send it again."
MOST_EXAMPLES = 4


def chat_pages(db: Database, browsers: Browsers, sender: Sender, registry: Registry) -> Blueprint:
    """Return the routes of the chat: its page, its earlier messages, and sending a message or a tap."""
    pages = Blueprint("chat", __name__)
    transcripts = Transcripts(db)

    @pages.get("/")
    def page() -> ResponseReturnValue:
        if refusal := browsers.admit():
            return refusal
        return render_template("chat.html", visitor=g.visitor, examples=_examples(registry, g.visitor))

    @pages.get("/chat/earlier")
    def earlier() -> ResponseReturnValue:
        page = transcripts.page(browsers.require_visitor(), before=Mark.read(request.args.get("before", "")))
        return {"entries": page.entries, "earlier": page.earlier and str(page.earlier)}

    @pages.get("/chat/spent")
    def spent() -> ResponseReturnValue:
        return {"spent": find_spent_buttons(db, browsers.require_visitor(), request.args.get("buttons", "").split())}

    @pages.post("/chat/messages")
    def say() -> ResponseReturnValue:
        sender.send(browsers.require_visitor(), _read_body())
        return "", 204

    @pages.post("/chat/taps")
    def tap() -> ResponseReturnValue:
        visitor = browsers.require_visitor()
        return sender.tap(visitor, read_key(visitor), request.form.get("data", ""))

    @pages.errorhandler(413)
    def too_large(_error: Exception) -> ResponseReturnValue:
        return TOO_LONG, 413, PLAIN_TEXT

    return pages


def _read_body() -> Text | SlashCommand:
    text = storable(request.form.get("text", "")).strip()
    if not text:
        abort(400, "Write a message first.")
    if len(text) > LONGEST_TEXT:
        abort(413)
    body = read_typed(text)
    return dataclasses.replace(body, reply_to=read_id("reply_to")) if isinstance(body, Text) else body


def _examples(registry: Registry, visitor: Visitor) -> list[str]:
    """Return example messages from the plugins that this person may use: each one's first, then each one's second."""
    catalog = registry.catalog(visitor.authority)
    manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
    ranked = [pair for manifest in manifests for pair in enumerate(manifest.examples)]
    return [example for _, example in sorted(ranked, key=lambda pair: pair[0])[:MOST_EXAMPLES]]
