"""Every table. Legal states, uniqueness and single use are constraints here, not only checks in Python.

Records that retention deletes on their own schedules have no foreign keys between them, so each can go alone.
"""

from sayso_shared.db.tables.access import browsers, chats, codes, people, seen
from sayso_shared.db.tables.actions import attempts, drafts, presentations, proposals
from sayso_shared.db.tables.administration import (
    alerts,
    approval_rules,
    audit,
    installed_plugins,
    own_attachments,
    pauses,
    plugin_accounts,
    plugin_attachments,
)
from sayso_shared.db.tables.agents import agents, standings, submissions
from sayso_shared.db.tables.columns import metadata
from sayso_shared.db.tables.conversation import (
    context_receipts,
    departures,
    events,
    inputs,
    load_receipts,
    open_rings,
    outbox,
    summaries,
    token_use,
)
from sayso_shared.db.tables.hand_overs import hand_overs
from sayso_shared.db.tables.installation import installation
from sayso_shared.db.tables.requests import list_invitations, request_copies, request_outcomes, requests
from sayso_shared.db.tables.todos import (
    alarms,
    calendars,
    deletions,
    digests,
    list_members,
    lists,
    member_numbers,
    task_numbers,
    tasks,
    visible_lists,
    visible_tasks,
)

__all__ = [
    "agents",
    "alarms",
    "alerts",
    "approval_rules",
    "attempts",
    "audit",
    "browsers",
    "calendars",
    "chats",
    "codes",
    "context_receipts",
    "deletions",
    "departures",
    "digests",
    "drafts",
    "events",
    "hand_overs",
    "inputs",
    "installation",
    "installed_plugins",
    "list_invitations",
    "list_members",
    "lists",
    "load_receipts",
    "member_numbers",
    "metadata",
    "open_rings",
    "outbox",
    "own_attachments",
    "pauses",
    "people",
    "plugin_accounts",
    "plugin_attachments",
    "presentations",
    "proposals",
    "request_copies",
    "request_outcomes",
    "requests",
    "seen",
    "standings",
    "submissions",
    "summaries",
    "task_numbers",
    "tasks",
    "token_use",
    "visible_lists",
    "visible_tasks",
]
