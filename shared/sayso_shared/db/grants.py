"""A Postgres role for each service, with only the grants that its work needs."""

from sqlalchemy import Connection, text

from sayso_shared.errors import PlainError

LEASE = "due_at, lease_owner, lease_generation, tries"

PLUGINS = (
    "SELECT (id, position, generation, manifest, schema_digest, build_digest, settings, secret_names,"
    " for_everybody, user_ids) ON installed_plugins"
)
RUNS_PLUGINS = "SELECT ON installed_plugins, plugin_attachments, plugin_accounts, own_attachments"
READS_TODOS = "SELECT ON visible_tasks, visible_lists, list_members, list_invitations"
# What shared/sayso_shared/chat/intake.py needs: store a person's input, and claim their approval.
INTAKE = [
    PLUGINS,
    "SELECT ON people, chats, proposal_authority, live_workers, tasks, lists, alarms",
    "UPDATE (revision, needs_model, due_at, thread_id, blocked) ON chats",
    "SELECT, INSERT ON seen",
    "SELECT (chat_id, revision, sent_at), INSERT ON inputs",
    "SELECT, UPDATE (state, pressed) ON presentations",
    "SELECT, UPDATE (state) ON proposals",
    "EXECUTE ON FUNCTION find_staleness, may_still_ask, has_every_approval",
    "EXECUTE ON FUNCTION take_joint_approval, recall_joint_approval",
    "SELECT (id), UPDATE (state, updated_at) ON drafts",
    "SELECT (proposal_id, state, receipt), INSERT ON attempts",
    "SELECT, UPDATE (used_at) ON codes",
    "INSERT ON audit",
    "SELECT (chat_id, message_id, unsure, sending, created_at) ON outbox",
    "INSERT (chat_id, message_id, verb, copy_id, due_at) ON outbox",
]
# What an admin does in the console. It cannot change anybody's role, or a plugin's code or grant.
CONSOLE = [
    "SELECT ON audit, context_receipts, plugin_attachments, token_use",
    "SELECT, UPDATE (state, receipt, due_at, lease_owner, lease_generation) ON attempts",
    "INSERT (name, role, timezone), UPDATE (name, active, revoked) ON people",
    "INSERT (person_id, channel, address), UPDATE (address) ON chats",
    "INSERT, DELETE ON codes, pauses",
    "INSERT, UPDATE, DELETE ON approval_rules",
    "SELECT (person_id), DELETE ON calendars",
    "SELECT (signer, source, hook_state, hook_build, secrets, archive) ON installed_plugins",
    "UPDATE (generation, settings, secrets, secret_names, user_ids) ON installed_plugins",
]
# What shared/sayso_shared/admin/health.py reads, which is states and times. Every service may.
HEALTH = [
    "SELECT ON live_workers, model_turns",
    "SELECT (has_bot) ON installation",
    "SELECT (id) ON installed_plugins",
    "SELECT (id, active) ON people",
    "SELECT (id, person_id, answered, blocked, address, due_at, lease_owner) ON chats",
    "SELECT (chat_id, revision, created_at) ON inputs",
    "SELECT (id, state, due_at, lease_owner, finished_at, created_at) ON attempts",
    "SELECT (stalled, due_at, lease_owner, lost_at, created_at) ON outbox",
    "SELECT (due_at) ON alarms, digests",
]
# What shared/sayso_shared/admin/alerts.py needs, apart from the outbox.
ALERTS = ["SELECT (role) ON people", "SELECT, INSERT, UPDATE, DELETE ON alerts"]

GRANTS = {
    "ingress": [
        *HEALTH,
        *ALERTS,
        *INTAKE,
        READS_TODOS,
        "INSERT ON chats",
        "SELECT ON calendars",
        "UPDATE (created_at) ON seen",
        "UPDATE (has_bot) ON installation",
        "SELECT ON agents, standings",
        "EXECUTE ON FUNCTION submit, withdraw_submission",
    ],
    "web": [
        *HEALTH,
        *ALERTS,
        *INTAKE,
        *CONSOLE,
        READS_TODOS,
        "SELECT ON inputs, outbox, requests, request_outcomes",
        "EXECUTE ON FUNCTION may_decide",
        "INSERT ON proposals, presentations, outbox",
        "SELECT, INSERT, DELETE ON browsers",
        "UPDATE (signed_in_at) ON people",
        "SELECT, INSERT, UPDATE (settings, secrets), DELETE ON plugin_accounts",
        "SELECT, DELETE ON own_attachments",
        "SELECT, INSERT, UPDATE (removed_at) ON agents",
    ],
    "runtime": [
        *HEALTH,
        RUNS_PLUGINS,
        "SELECT ON people, chats, inputs, live_workers, tasks, lists",
        READS_TODOS,
        "UPDATE (timezone) ON people",
        "SELECT, UPDATE ON alarms, digests",
        "SELECT, UPDATE (told, due_at), DELETE ON hand_overs",
        "SELECT, INSERT, UPDATE ON calendars",
        f"UPDATE (conversation_id, answered, unapplied, needs_model, {LEASE}) ON chats",
        "SELECT, INSERT ON events",
        "SELECT ON departures",
        "SELECT, INSERT, UPDATE ON summaries, drafts",
        "SELECT, INSERT, UPDATE (status) ON load_receipts",
        "SELECT, INSERT, UPDATE (input_tokens, output_tokens) ON token_use",
        "SELECT, INSERT, UPDATE (state) ON proposals, presentations",
        "UPDATE (lapses_at) ON proposals",
        "SELECT, UPDATE (state, decided_by, reason, cause, told, due_at) ON requests",
        "SELECT, INSERT, DELETE ON request_copies",
        "INSERT (id, kind, agent_id, receiver_ids, plugin, action, content, target, gist, told, due_at, expires_at)"
        " ON requests",
        "SELECT, UPDATE (removed_at) ON agents",
        "SELECT, UPDATE (state, refusal, result, due_at) ON submissions",
        "UPDATE (awaited_reason) ON chats",
        "SELECT ON request_outcomes",
        "EXECUTE ON FUNCTION current_baseline, has_room_to_ask, may_still_ask, find_approvers, may_decide, gist_of",
        "SELECT (chat_id, id, message_id, external_id, draft_id, about, unasked), INSERT ON outbox",
        "SELECT (state, sight, conversation_id) ON outbox",
        "INSERT ON context_receipts, codes, audit, open_rings",
    ],
    "executor": [
        *HEALTH,
        RUNS_PLUGINS,
        "UPDATE (hook_state, hook_owner, hook_build) ON installed_plugins",
        "INSERT (plugin_id, person_id), UPDATE (settings) ON plugin_accounts",
        "INSERT, UPDATE (content), DELETE ON own_attachments",
        "SELECT ON approved_proposals, proposal_authority, live_workers",
        f"SELECT, UPDATE (state, receipt, dispatched_at, finished_at, {LEASE}) ON attempts",
        "EXECUTE ON FUNCTION may_still_ask, has_every_approval, write_tasks, lock_writers, queue_onward",
        "EXECUTE ON FUNCTION report_attempt",
        "SELECT (conversation_id) ON chats",
        "SELECT (id), UPDATE (state, shown) ON drafts",
        "INSERT ON proposals, presentations, outbox, audit",
    ],
    "notifier": [
        *HEALTH,
        *ALERTS,
        "SELECT ON chats, live_workers",
        "UPDATE (blocked, untold) ON chats",
        f"SELECT, UPDATE (state, body, external_id, unsure, sending, stalled, sent_at, lost_at, {LEASE}) ON outbox",
        "INSERT (chat_id, message_id, verb, body, is_alert, unsure, due_at) ON outbox",
        "EXECUTE ON FUNCTION lock_todos",
        "SELECT (task_id), UPDATE (missed, due_at) ON alarms",
    ],
    # Only what shared/sayso_shared/admin/sql/read_waiting.sql needs to count waiting work.
    "flower": [
        "SELECT ON live_workers",
        "SELECT (id, answered, due_at, lease_owner) ON chats",
        "SELECT (chat_id, revision, created_at) ON inputs",
        "SELECT (state, created_at, due_at, lease_owner) ON attempts, outbox",
        "SELECT (due_at) ON alarms, digests",
    ],
    "retention": [
        "SELECT (created_at, ctid), DELETE ON seen, codes, browsers, inputs, events, summaries, load_receipts,"
        " context_receipts, drafts, proposals, presentations, outbox, open_rings, attempts, audit, deletions,"
        " token_use, requests, submissions",
        "SELECT (state) ON attempts",
        "SELECT, UPDATE (clock_read_at, clock_leapt_from, clock_leapt_at) ON installation",
    ],
}

# Sayso's own functions: not an extension's, nor those of anybody else who keeps functions in the same schema.
OWN_FUNCTIONS = text("""
    SELECT pg_proc.oid::regprocedure::text
    FROM pg_proc JOIN pg_class ON (relnamespace, relowner) = (pronamespace, proowner)
    WHERE pg_class.oid = 'alembic_version'::regclass AND prokind = 'f'
        AND pg_proc.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
""")


def grant_roles(connection: Connection) -> None:
    """Make the roles and their grants match GRANTS, whatever they were before, with nothing more through PUBLIC."""
    quote = connection.dialect.identifier_preparer.quote
    database, schema = map(quote, connection.execute(text("SELECT current_database(), current_schema()")).one())
    functions = connection.scalars(OWN_FUNCTIONS).all()
    # Unless pg_temp is named it is searched first, and a caller's temporary table could stand in for one of ours.
    statements = [f"ALTER FUNCTION {function} SET search_path = {schema}, pg_temp" for function in functions]
    roles = {f"sayso_{service}": grants for service, grants in GRANTS.items()}
    for role in roles:
        if not connection.scalar(text("SELECT to_regrole(:role)"), {"role": role}):
            connection.exec_driver_sql(f"CREATE ROLE {role}; GRANT {role} TO CURRENT_USER")
    services = ", ".join(roles)
    statements += [
        f"REVOKE TEMPORARY ON DATABASE {database} FROM PUBLIC, {services}",
        f"REVOKE CREATE ON SCHEMA {schema} FROM PUBLIC, {services}",
        f"REVOKE ALL ON FUNCTION {', '.join(functions)} FROM PUBLIC, {services}",
        f"REVOKE ALL ON ALL TABLES IN SCHEMA {schema} FROM {services}",
        f"GRANT USAGE ON SCHEMA {schema} TO {services}",
        f"GRANT SELECT ON pauses, approval_rules, alembic_version TO {services}",
        *(f"GRANT {grant} TO {role}" for role, grants in roles.items() for grant in grants),
    ]
    connection.exec_driver_sql("; ".join(statements))


def check_membership(connection: Connection) -> None:
    """Raise a PlainError unless this Postgres user can assume every service's role.

    Roles belong to the whole server, so another installation's user may have created them.
    """
    roles = [f"sayso_{service}" for service in GRANTS]
    query = text("SELECT role FROM unnest(CAST(:roles AS text[])) AS role WHERE NOT pg_has_role(role, 'MEMBER')")
    if lacking := connection.scalars(query, {"roles": roles}).all():
        raise PlainError(f"Have a Postgres superuser grant {', '.join(lacking)} to the user in SAYSO_DATABASE_URL.")
