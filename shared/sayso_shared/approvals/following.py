"""Keeps a service's registry in step with the approval rules, without a restart."""

from gevent.event import Event
from sqlalchemy import select

from sayso_shared.db.database import Database
from sayso_shared.db.tables import approval_rules
from sayso_shared.logs import log
from sayso_shared.plugin_host.approval_rules import ApprovalRule
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers.changes import Changes
from sayso_shared.workers.loops import keep_running


def follow_rules(registry: Registry, changes: Changes, db: Database, patience: float | None) -> None:
    """Read the rules now, and again whenever they change.

    This returns once they are read, or after `patience` seconds. Until they are read, a preview that a rule covers
    counts as out of date, and so cannot be approved.
    """
    ready = Event()
    query = select(*approval_rules.c["target", "permissions", "revision"]).order_by(approval_rules.c.target)

    def listen() -> None:
        for _ in changes.follow("sayso_approval_rules"):
            with db.begin() as connection:
                rows = connection.execute(query).all()
            registry.apply_rules([ApprovalRule(row.target, row.permissions, str(row.revision)) for row in rows])
            ready.set()
            log.debug("approval_rules_loaded", count=len(rows))

    keep_running("approval_rules", listen)
    ready.wait(patience)
