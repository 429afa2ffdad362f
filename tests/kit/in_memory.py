"""What a turn needs in order to run without a database."""

from sayso_runtime.model.load_receipts import Checked
from sayso_shared.plugin_host.registry import Authority

ANYONE = Authority(admitted=True, role="operator", channel="telegram_private", revoked=[])


class LoadsInMemory:
    """Load receipts that are kept in memory."""

    load = None

    def store(self, load):
        self.load = load
        return True

    def check(self, load):
        return Checked(is_current=True, matches=load == self.load, authority=ANYONE)


class NoTodos:
    """A `TodoReader` for a person with no todos."""

    def get(self, number, *, undated=False):
        return None

    def get_many(self, numbers):
        return []

    def lists(self):
        return []

    def search(self, **_query):
        return [], 0
