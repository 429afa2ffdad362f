import pytest

from tests.data.samples import Store


@pytest.fixture
def source(databases, tmp_path):
    return Store(databases.new(), tmp_path / "source").fill()


@pytest.fixture
def target(databases, tmp_path):
    store = Store(databases.new(), tmp_path / "target")
    store.sql("UPDATE installation SET id = gen_random_uuid()")  # The tests' databases are copies of one.
    return store
