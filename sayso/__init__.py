"""The public plugin API. A plugin imports these names and nothing else of Sayso's."""

from sayso.actions import Answer, Person, Preview, Proposal, Read, Receipt
from sayso.fields import Day, DueDay, Line, Unclear, ask, show_day
from sayso.host import OwnTodos
from sayso.plugin import Plugin, define_plugin

__all__ = [
    "Answer",
    "Day",
    "DueDay",
    "Line",
    "OwnTodos",
    "Person",
    "Plugin",
    "Preview",
    "Proposal",
    "Read",
    "Receipt",
    "Unclear",
    "ask",
    "define_plugin",
    "show_day",
]
