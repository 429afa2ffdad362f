"""Runs each plugin's install hook once: pending, running, then completed or failed."""

import datetime

from sqlalchemy import Integer, column, select, table, update

from sayso.actions import Person
from shared.hosting import Hosting
from shared.logs import log
from shared.tables import installed_plugins as plugins

LIVE_WORKERS = select(column("id", Integer)).select_from(table("live_workers"))


def run_install_hooks(hosting: Hosting, worker: int) -> None:
    """One that a dead worker left running may have half happened, so it fails, and only an admin runs it again."""
    with hosting.begin() as connection:
        orphaned = (
            plugins.c.hook_state == "running",
            plugins.c.hook_owner.not_in(LIVE_WORKERS),
            plugins.c.hook_owner != worker,
        )
        connection.execute(update(plugins).where(*orphaned).values(hook_state="failed"))
    for entry in hosting.registry.entries:
        hooks = [hook for hook in hosting.registry.hooks("install") if hook.entry is entry]
        same = plugins.c.id == entry.manifest.id, plugins.c.build_digest == entry.build_digest
        claim = (
            update(plugins)
            .where(*same, plugins.c.hook_state == "pending")
            .values(hook_state="running", hook_owner=worker, hook_build=entry.build_digest)
        )
        if not hooks:
            continue
        with hosting.begin() as connection:
            if not connection.execute(claim).rowcount:
                continue
        state = "completed"
        try:
            for hook in hooks:
                hosting.call(hook, "install", Person("UTC", datetime.datetime.now(datetime.UTC)))
        except Exception as error:
            log.warning("install_hook_failed", plugin=entry.manifest.id, error=error)
            state = "failed"
        with hosting.begin() as connection:
            mine = plugins.c.id == entry.manifest.id, plugins.c.hook_state == "running", plugins.c.hook_owner == worker
            connection.execute(update(plugins).where(*mine).values(hook_state=state))
