"""Runs each plugin's install hook once: pending, running, then completed or failed."""

import datetime

import gevent
from gevent.lock import Semaphore
from sqlalchemy import Integer, column, literal, select, table, update

from sayso.actions import Person
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.db.tables import pauses
from sayso_shared.logs import log
from sayso_shared.plugin_host.adapters.hooks import RegisteredHook
from sayso_shared.plugin_host.adapters.settings import available
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.hosting import Hosting

LIVE_WORKERS = select(column("id", Integer)).select_from(table("live_workers"))
LOOK_SECONDS = 0.5

_watching = Semaphore()


def run_install_hooks(hosting: Hosting, worker: int) -> None:
    """Run the install hooks that are pending. Call this after each change to the plugins, and again if it raises.

    It returns once none is pending or running, since one that runs elsewhere could still lose its worker.
    """
    with _watching:
        while True:
            _fail_orphans(hosting, worker)
            if not _run_pending(hosting, worker):
                return
            gevent.sleep(LOOK_SECONDS)


def _fail_orphans(hosting: Hosting, worker: int) -> None:
    """Mark as failed the running hooks whose worker has died, and this worker's own whose end was not stored.

    They may have half happened, so only an admin runs them again.
    """
    is_orphan = plugins.c.hook_owner.not_in(LIVE_WORKERS) | (plugins.c.hook_owner == worker)
    failing = update(plugins).where(plugins.c.hook_state == "running", is_orphan).values(hook_state="failed")
    with hosting.begin() as connection:
        for id in connection.scalars(failing.returning(plugins.c.id)):
            log.warning("install_hook_orphaned", plugin=id)


def _run_pending(hosting: Hosting, worker: int) -> bool:
    """Run each pending hook that this worker can claim, and return whether to look again."""
    unsettled = select(plugins.c.id, plugins.c.hook_state).where(plugins.c.hook_state.in_(["pending", "running"]))
    with hosting.begin() as connection:
        states = dict(connection.execute(unsettled).all())
    look_again = "running" in states.values()
    for plugin in hosting.registry.plugins:
        actions = [action for action in available(plugin) if "install" in action.methods]
        if actions and states.get(plugin.manifest.id) == "pending":
            look_again = True
            if _claim(hosting, worker, plugin):
                _run(hosting, worker, plugin, [RegisteredHook(plugin, action) for action in actions])
    return look_again


def _claim(hosting: Hosting, worker: int, plugin: RegisteredPlugin) -> bool:
    """Claim the plugin's install hook, and return whether that worked.

    A worker cannot claim before it counts as alive, since another would then take the hook for an orphan.
    """
    id = plugin.manifest.id
    is_due = plugins.c.id == id, plugins.c.build_digest == plugin.build_digest, plugins.c.hook_state == "pending"
    is_paused = select(pauses).where(pauses.c.name == f"plugin:{id}").exists()
    claim = (
        update(plugins)
        .where(*is_due, ~is_paused, literal(worker).in_(LIVE_WORKERS))
        .values(hook_state="running", hook_owner=worker, hook_build=plugin.build_digest)
    )
    with hosting.begin() as connection:
        return bool(connection.execute(claim).rowcount)


def _run(hosting: Hosting, worker: int, plugin: RegisteredPlugin, hooks: list[RegisteredHook]) -> None:
    state = "completed"
    try:
        for hook in hooks:
            hosting.call(hook, "install", Person("UTC", datetime.datetime.now(datetime.UTC)))
    except Exception as error:
        log.warning("install_hook_failed", plugin=plugin.manifest.id, error=error)
        state = "failed"
    # The end is stored even if the hook was taken for an orphan meanwhile, but not after a retry has cleared its owner.
    mine = plugins.c.id == plugin.manifest.id, plugins.c.hook_owner == worker
    with hosting.begin() as connection:
        connection.execute(update(plugins).where(*mine).values(hook_state=state))
