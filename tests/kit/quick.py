"""A pytest plugin that marks the tests which need no stores as `quick`, and holds them to it."""

import subprocess
from pathlib import Path

import pytest

# Most `sayso` commands start the embedded stores.
STORE_PROGRAMS = {"initdb", "postgres", "redis-server", "sayso"}


def pytest_itemcollected(item):
    # Every fixture that gives a database or a running Sayso depends on `databases`.
    if "databases" not in item.fixturenames and not item.get_closest_marker("slow"):
        item.add_marker("quick")


class PopenWithoutStores(subprocess.Popen):
    def __init__(self, args, *others, **options):
        if isinstance(args, list | tuple) and (program := Path(args[0]).name) in STORE_PROGRAMS:
            pytest.fail(f"A quick test may not start {program}. Mark this one with `pytest.mark.slow`.")
        super().__init__(args, *others, **options)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Guard a quick test from before its first fixture, whatever that fixture's scope."""
    with pytest.MonkeyPatch.context() as patch:
        if item.get_closest_marker("quick"):
            patch.setattr(subprocess, "Popen", PopenWithoutStores)
        return (yield)
