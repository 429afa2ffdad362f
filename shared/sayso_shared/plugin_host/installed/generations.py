"""Keeps a service's registry in step with the installed plugins, without a restart."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import UUID

import gevent
from gevent.event import Event
from pydantic import TypeAdapter
from sqlalchemy import Row, select

from sayso.errors import TryLater
from sayso.manifest import Manifest
from sayso_plugins import BUILT_IN
from sayso_shared.db.database import Begin
from sayso_shared.db.tables import installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.logs import log
from sayso_shared.people.permissions import Users
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.plugin_host.scratch import scratch_folder
from sayso_shared.workers.changes import Changes
from sayso_shared.workers.loops import keep_running, run_until_done

read_manifest = TypeAdapter(Manifest).validate_python


def check_id(id: str) -> None:
    """Raise a PlainError if a built-in plugin has taken this installed plugin's id since it was installed."""
    if any(plugin.manifest.id == id for plugin in BUILT_IN):
        raise PlainError(
            f"The installed plugin {id} cannot run, since a built-in one now has its id; "
            f"run `sayso plugin remove {id}`, and install it under another id."
        )


class Generation:
    """One installed plugin, from one change to the next. Its code is unpacked only while a child runs it."""

    def __init__(self, row: Row[*tuple[Any, ...]], begin: Begin) -> None:
        # These are imported here so that only installations with plugins pay for them.
        from sayso_shared.plugin_host.children import Children
        from sayso_shared.plugin_host.installed.checked_calls import CheckedCalls
        from sayso_shared.plugin_host.installed.late_replies import UntilReplaced
        from sayso_shared.plugin_host.mcp.tools import Routes, Tools
        from sayso_shared.plugin_host.mcp.warm import WarmServers
        from sayso_shared.plugin_host.memory import MemoryMonitor

        self.number: UUID = row.generation
        self._id, self._begin, self._build_digest = row.id, begin, row.build_digest
        self._closing = contextlib.ExitStack()
        manifest, monitor = read_manifest(row.manifest), MemoryMonitor()
        children = Children(self._unpacked, row.id, monitor)
        self._closing.callback(children.close)
        servers = WarmServers(self.number, monitor, begin)
        self._closing.callback(servers.close)
        self._replies = UntilReplaced(Routes(Tools(manifest, servers), children))
        calls = CheckedCalls(manifest, self._replies)
        settings = row.settings | dict.fromkeys(row.secret_names, "")
        users = Users(row.for_everybody, frozenset(row.user_ids))
        self.plugin = RegisteredPlugin(
            manifest,
            row.schema_digest,
            row.build_digest,
            calls,
            settings,
            row.secret_names,
            is_installed=True,
            users=users,
        )

    def retire(self) -> None:
        """Close this generation because the plugin has changed or gone, and refuse its late replies."""
        self._replies.replace()
        self.close()

    def close(self) -> None:
        self._closing.close()

    def _unpacked(self) -> contextlib.AbstractContextManager[Path]:
        from sayso_shared.plugin_host.installed.archives import read_archive
        from sayso_shared.plugin_host.installed.late_replies import REPLACED

        same = installed_plugins.c.id == self._id, installed_plugins.c.build_digest == self._build_digest
        with self._begin() as connection:
            data = connection.scalar(select(installed_plugins.c.archive).where(*same))
        if data is None:
            raise TryLater(REPLACED)
        return scratch_folder(self._id, read_archive(data).files)


class Generations:
    """The present generation of each installed plugin, in one service's registry."""

    def __init__(self, registry: Registry, begin: Begin) -> None:
        self._registry = registry
        self._begin = begin
        self._current: dict[str, Generation] = {}

    def refresh(self) -> None:
        """Read the installed plugins, register those that have changed, and close the generations that they replace."""
        columns = installed_plugins.c[
            "id",
            "generation",
            "manifest",
            "schema_digest",
            "build_digest",
            "settings",
            "secret_names",
            "for_everybody",
            "user_ids",
        ]
        with self._begin() as connection:
            rows = connection.execute(select(*columns).order_by(installed_plugins.c.position)).all()
        before, self._current = self._current, {}
        lacks_a_guard = False
        for row in rows:
            try:
                check_id(row.id)
                is_same = row.id in before and before[row.id].number == row.generation
                self._current[row.id] = before.pop(row.id) if is_same else Generation(row, self._begin)
            except Exception as error:  # The other plugins do not depend on this one.
                log.error("plugin_unusable", plugin=row.id, error=error)
                # The manifest may be what cannot be read, so no shape is assumed of it.
                lacks_a_guard |= "'guard':" in str(row.manifest)
        self._registry.lacks_a_guard = lacks_a_guard
        self._registry.install([generation.plugin for generation in self._current.values()])
        for old in before.values():
            old.retire()

    def close(self) -> None:
        """End every child process."""
        for generation in self._current.values():
            generation.close()

    def follow(self, changes: Changes, on_change: Callable[[], object] = lambda: None) -> None:
        """Refresh now, and from now on whenever a plugin changes.

        This returns only once the registry is complete, since without its guards and contracts a service would act
        wrongly.
        """
        ready = Event()

        def listen() -> None:
            for _ in changes.follow("sayso_plugins"):
                self.refresh()
                ready.set()
                numbers = ",".join(str(each.number) for each in self._current.values())
                log.info("plugins_loaded", pid=os.getpid(), generations=numbers)
                # The delay lets the service, which waits below for the first refresh, finish its setup first.
                gevent.spawn_later(0.05, run_until_done, "plugins_changed", on_change)

        keep_running("plugins", listen)
        ready.wait()
