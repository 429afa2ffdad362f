import sys
from pathlib import Path

import pytest

from tests.fakes.typefully import FakeTypefully
from tests.kit.installation import Installation


@pytest.fixture(scope="package")
def connected_sayso(tmp_path_factory, databases):
    with FakeTypefully() as typefully:
        settings = {"typefully_url": f"{typefully.url}/v2", "typefully_api_key": typefully.key}
        folder = tmp_path_factory.mktemp("connected")
        with Installation(folder, databases.new(), typefully_accounts="work=45, Personal=46", **settings) as sayso:
            sayso.program = [
                "env",
                f"PYTHONPATH={Path(__file__).parents[2]}",
                sys.executable,
                "-m",
                "tests.outside_effects.notes",
            ]
            sayso.typefully = typefully
            yield sayso.start()


@pytest.fixture
def sayso(connected_sayso):
    typefully = connected_sayso.typefully
    yield connected_sayso
    connected_sayso.sql("UPDATE attempts SET due_at = NULL WHERE state = 'outcome_unknown'")
    for used in (typefully.faults, typefully.read_faults, typefully.drafts, typefully.posts):
        used.clear()
    connected_sayso.check()
    assert typefully.violations == []
    assert typefully.key not in connected_sayso.log


@pytest.fixture
def typefully(sayso):
    return sayso.typefully
