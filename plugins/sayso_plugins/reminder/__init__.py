"""Reminders: todos with a local time and perhaps a repeat, which ring."""

from sayso import define_plugin
from sayso_plugins.reminder.create import ProposeCreate
from sayso_plugins.reminder.one_ring import ProposeMoveRing, ProposeSkip
from sayso_plugins.reminder.rings import Announce, ProposeSnooze

plugin = define_plugin(
    id="reminder",
    version="1.0.0",
    display_name="Reminder",
    summary="Add a reminder that rings. Only if a clock time or a repeat is given. Skip or move one ring.",
    activation_hints=["at 9", "in 20 minutes", "every Monday", "skip"],
    examples=["Remind me to take the bins out every Monday at 7pm"],
    instructions="""
        Keep the person's own words and language, without the request ("remind me to").
        With no date, take the next day on which the time comes. Leave out a time that is missing. Write "?" for one
        that is unclear, as in "every evening".
        For several times a day, time is the first and later_times lists each other one. The rule holds only days.
        Example: {"description":"Pay rent","date":"2030-01-15","time":"09:00","repeat":"FREQ=MONTHLY;BYMONTHDAY=-1"}
    """,
    actions=[ProposeCreate, ProposeSkip, ProposeMoveRing, Announce, ProposeSnooze],
)
