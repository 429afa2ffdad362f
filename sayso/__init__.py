"""The public plugin API. A plugin imports these names and nothing else of Sayso's."""

from sayso.actions import Answer, Found, Operation, Person, Preview, Proposal, Read, Receipt, Refused, Shortcut
from sayso.fields import Clock, Day, DueDay, Line, Repeat, Unclear, ask, show_day
from sayso.host import OwnReminders, OwnTodos, TodoEditor, TodoReader
from sayso.plugin import Plugin, define_plugin
from sayso.repeats import describe as describe_repeat
from sayso.text import shorten
from sayso.todos import Ring, Todo

__all__ = [
    "Answer",
    "Clock",
    "Day",
    "DueDay",
    "Found",
    "Line",
    "Operation",
    "OwnReminders",
    "OwnTodos",
    "Person",
    "Plugin",
    "Preview",
    "Proposal",
    "Read",
    "Receipt",
    "Refused",
    "Repeat",
    "Ring",
    "Shortcut",
    "Todo",
    "TodoEditor",
    "TodoReader",
    "Unclear",
    "ask",
    "define_plugin",
    "describe_repeat",
    "shorten",
    "show_day",
]
