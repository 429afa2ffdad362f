"""Adds several todos at once, or one that `todo` and `reminder` cannot hold, and looks after the person's lists."""

from sayso import define_plugin
from sayso_plugins.lists.adding import ProposeAdd
from sayso_plugins.lists.changes import ProposeDelete, ProposeEmpty, ProposeRename, ProposeRestore
from sayso_plugins.lists.showing import Show
from sayso_plugins.lists.taking_back import ProposeTakeBack

plugin = define_plugin(
    id="lists",
    version="1.0.0",
    display_name="Lists",
    summary="Add several todos or reminders, or one with a list, note or important mark; manage lists.",
    activation_hints=["add X (no date)", "the day before <saved todo>", "monthly, no time", "todo from an <excerpt>"],
    examples=["Put milk, eggs and bread on the shopping list", "Call the plumber tomorrow and pay rent on Friday at 9"],
    instructions="""
        One item for each thing to do or get, in the person's own words and language, without the request.
        "Buy salt and pepper" is one item, but "put salt and pepper on the shopping list" is two.
        Leave out what was not said: an item needs no date. Write "?" for a value that is unclear ("then", "3/4").
        With a time but no date, take the next day on which the time comes. Name a list as the person did.
        Example input: {"items":[{"description":"Milk"},{"description":"Cake","date":"2030-01-15"}],"list":"shopping"}
        To correct a draft, also one of todo or reminder, give every item that stays, in order. For one that it has,
        give only its number as "was", and what changes.
        "Not the second, and the third on Friday": {"items":[{"was":1},{"was":3,"date":"2030-01-18"}]}
    """,
    actions=[ProposeAdd, Show, ProposeRename, ProposeEmpty, ProposeDelete, ProposeTakeBack, ProposeRestore],
)
