"""Which tests `pytest -m quick` runs, and what they may not start."""

import subprocess

import pytest

from sayso_cli.stores import Redis
from tests.kit.commands import SAYSO


def test_a_test_that_uses_a_database_through_another_fixture_is_not_quick(request, database_url):
    assert not request.node.get_closest_marker("quick")


@pytest.mark.slow
def test_a_slow_test_is_not_quick(request):
    assert not request.node.get_closest_marker("quick")


def test_any_other_test_can_start_neither_a_store_nor_a_command(tmp_path):
    with pytest.raises(pytest.fail.Exception, match="may not start redis-server"), Redis(tmp_path):
        pass
    with pytest.raises(pytest.fail.Exception, match="may not start sayso"):
        subprocess.run([SAYSO, "--version"])
