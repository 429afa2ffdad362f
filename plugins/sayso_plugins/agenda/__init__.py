"""Lists the person's todos, and completes, reopens, changes and deletes them, one or many at a time."""

from sayso import define_plugin
from sayso_plugins.agenda.changing import ProposeChange
from sayso_plugins.agenda.finishing import ProposeComplete, ProposeDelete, ProposeReopen
from sayso_plugins.agenda.listing import Digest, List
from sayso_plugins.agenda.undoing import ProposeRestore, ProposeUndo

plugin = define_plugin(
    id="agenda",
    version="1.1.0",
    display_name="Agenda",
    summary="List, complete, reopen, change or delete saved todos and reminders, one or many.",
    activation_hints=["what's due", "done with", "move", "is off", "that <known task>, ping me at 9"],
    examples=["What's due this week?", "Move the dentist to Friday", "Move everything overdue to Monday"],
    instructions="""
        todo: the todo's number, or a few distinctive words of it. Sayso finds it, and asks if several match.
        For several, make one call with todos, or with the filters overdue, due (a day), in_list or everything.
        also adds to those chosen, and but leaves some out: use them to correct a draft.
        Dates are YYYY-MM-DD, times HH:MM, and a repeat is an RRULE without times.
        A note is not shown to you until you list that one todo by its number. To edit one, list it first, with more.
        For what is due by a day, give only "to", so that overdue todos show.
        Examples: {"todo":"dentist","date":"2030-01-18"} {"todos":["milk","5"]} {"overdue":true,"date":"2030-01-21"}
    """,
    actions=[List, ProposeComplete, ProposeReopen, ProposeChange, ProposeDelete, ProposeUndo, ProposeRestore, Digest],
)
