"""The public plugin API. A plugin imports these names and nothing else of Sayso's."""

from sayso.actions import (
    Answer,
    Attempt,
    Found,
    Operation,
    Person,
    Preview,
    Proposal,
    Read,
    Receipt,
    Settings,
    Shortcut,
    Single,
)
from sayso.errors import NoReply, NotGranted, Refused, TryLater, Unclear, Unreachable
from sayso.fields import Clock, Day, DueDay, LaterTimes, Line, Repeat, Secret, Text, ask, show_day
from sayso.hooks import Command, Event, Hook
from sayso.host import Attachments, Http, Log, OwnReminders, OwnTodos, Programs, Ran, Reply, TodoEditor, TodoReader
from sayso.list_names import ListName, choose_list, list_title, match_list, similar_lists
from sayso.manifest import Api, McpServer
from sayso.marks import describe_mark
from sayso.plugin import Plugin, define_plugin
from sayso.repeats import describe as describe_repeat
from sayso.repeats import describe_times
from sayso.text import shorten
from sayso.todos import Ring, Todo, TodoList

__all__ = [
    "Answer",
    "Api",
    "Attachments",
    "Attempt",
    "Clock",
    "Command",
    "Day",
    "DueDay",
    "Event",
    "Found",
    "Hook",
    "Http",
    "LaterTimes",
    "Line",
    "ListName",
    "Log",
    "McpServer",
    "NoReply",
    "NotGranted",
    "Operation",
    "OwnReminders",
    "OwnTodos",
    "Person",
    "Plugin",
    "Preview",
    "Programs",
    "Proposal",
    "Ran",
    "Read",
    "Receipt",
    "Refused",
    "Repeat",
    "Reply",
    "Ring",
    "Secret",
    "Settings",
    "Shortcut",
    "Single",
    "Text",
    "Todo",
    "TodoEditor",
    "TodoList",
    "TodoReader",
    "TryLater",
    "Unclear",
    "Unreachable",
    "ask",
    "choose_list",
    "define_plugin",
    "describe_mark",
    "describe_repeat",
    "describe_times",
    "list_title",
    "match_list",
    "shorten",
    "show_day",
    "similar_lists",
]
