"""Lists the person's todos, and completes, reopens, changes and deletes them."""

from sayso import define_plugin
from sayso_plugins.agenda.changes import ProposeChange, ProposeComplete, ProposeDelete, ProposeReopen
from sayso_plugins.agenda.lists import Digest, List

plugin = define_plugin(
    id="agenda",
    version="1.0.0",
    display_name="Agenda",
    summary="List, complete, reopen, change or delete saved todos and reminders.",
    activation_hints=["what's due", "done with", "move"],
    examples=["What's due this week?", "Move the dentist to Friday"],
    instructions="""
        todo: the todo's number, or a few distinctive words of it. Sayso finds it, and asks if several match.
        Dates are YYYY-MM-DD, times HH:MM, and a repeat is an RRULE without times.
        For what is due by a day, give only "to", so that overdue todos show.
        Example input: {"todo":"dentist","date":"2030-01-18"}
    """,
    actions=[List, ProposeComplete, ProposeReopen, ProposeChange, ProposeDelete, Digest],
)
