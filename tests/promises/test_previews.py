"""An approval holds only for as long as its preview would read the same."""

import datetime
import json

from sayso import Found, Person, Preview, Proposal, define_plugin
from sayso.calls import Calls, Context, Prepared
from sayso.hashes import canonical, hash_json


def test_a_preview_that_would_now_read_differently_runs_nothing(sayso, chat):
    old = chat.propose("call Jane")
    shown_then = hash_json(vars(Preview("Todo", {"Task": "call Eve"})))
    sayso.sql("UPDATE proposals SET preview_hash = %s WHERE chat_id = %s", shown_then, chat.id)
    chat.tap(old, "Approve")
    assert (chat.todos(), chat.rows("attempts")[0].receipt) == ([], {"code": "changed"})
    chat.tap(chat.current(old), "fresh preview")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]


class ProposeStock(Proposal):
    def resolve(self) -> Found[dict[str, int]]:
        return Found({"pears": 2, "apples": 1})

    def preview(self, target: dict[str, int]) -> Preview:
        return Preview("Stock", {"Fruit": ", ".join(target)})


def test_storing_a_proposal_does_not_change_how_it_reads():
    calls = Calls(define_plugin(id="stock", version="", display_name="", summary="", actions=[ProposeStock]))
    context = Context(Person("UTC", datetime.datetime.now(datetime.UTC)))
    prepared = calls.prepare("propose_stock", {}, context, {})
    stored = Prepared({}, json.loads(canonical(prepared.target)))
    assert calls.preview("propose_stock", stored, context, {}) == prepared.preview
