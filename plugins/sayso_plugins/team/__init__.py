"""What people ask of each other. Somebody who is alone does not have this plugin."""

from sayso import define_plugin
from sayso_plugins.team.handing_over import ProposeGive, ProposeHandOver
from sayso_plugins.team.members import Members, ProposeLeave, ProposeRemove
from sayso_plugins.team.sharing import ProposeJoin, ProposeShare
from sayso_plugins.team.taking_over import ProposeTakeReminder, ProposeTakeTodo
from sayso_plugins.team.waiting import Waiting

plugin = define_plugin(
    id="team",
    version="1.0.0",
    display_name="Team",
    summary=(
        "Hand a todo over to another person here, list what you wait for, and share or leave lists. "
        "To ask an outsider, or 'remind me to ask', is one's own todo."
    ),
    activation_hints=["ask <person> to", "remind <person> to", "give 3 to", "what am I waiting for", "share a list"],
    examples=["Ask Ben to upload the episode by Friday", "Share the shopping list with Ben", "What am I waiting for?"],
    instructions="""
        person: the name as it was written. Sayso finds the person, and asks if several fit.
        Keep the person's own words and language, without the request ("ask Ben to").
        propose_hand_over is for something new, and propose_give for a saved todo.
        Each asks one person for one todo. For several, do the first with more: true.
        Do not convert a plain time: it is read on the other person's clock.
        Put "in 20 minutes" or "3pm EST" on the writer's clock, with relative: true.
        Leave out a date or time that is not given. Dates are YYYY-MM-DD, times HH:MM, and a repeat is an RRULE.
        Examples: {"person":"Ben","description":"Upload the episode","date":"2030-01-18"} {"person":"Ben","todo":"3"}
        {"list":"Shopping","person":"Ben"}
    """,
    actions=[
        *(ProposeHandOver, ProposeGive, Waiting, ProposeTakeTodo, ProposeTakeReminder),
        *(ProposeShare, ProposeLeave, ProposeRemove, Members, ProposeJoin),
    ],
)
