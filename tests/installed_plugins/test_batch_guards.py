"""A guard sees each dated item of a batch as the todo or reminder that it would be alone."""

from tests.installed_plugins.conftest import reconfigure

GUARD = """
from sayso import *

class Options(Settings):
    banned: str = ""

class Act(Hook):
    def guard(self, event: Event, options: Options) -> None:
        if event.plugin == options.banned:
            raise Refused(f"No {event.action} with {', '.join(event.input)}.")

plugin = define_plugin(
    id="strict", version="1.0.0", display_name="Strict", summary="Bans.", settings=Options, hooks=[Act]
)
"""
ITEMS = [
    {"description": "Milk"},
    {"description": "Call the plumber", "date": "2031-05-20", "note": "About the sink"},
    {"description": "Pay rent", "date": "2031-05-23", "time": "09:00"},
]


def test_one_veto_refuses_the_batch_before_its_preview_and_before_its_effect(sayso, chat, install):
    install("strict", GUARD)
    preview = chat.ask("lists", "propose_add", items=ITEMS)
    reconfigure(sayso, "strict", banned="reminder")
    chat.tap(preview, "Approve")
    assert chat.last.text == "Nothing was saved\nItem 3: No propose_create with description, date, time.\nPay rent"
    reconfigure(sayso, "strict", banned="todo")
    refusal = chat.ask("lists", "propose_add", items=ITEMS)
    assert refusal.text == "Item 2: No propose_create with description, date.\nCall the plumber"
    assert chat.todos() == []
