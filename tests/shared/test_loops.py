"""Background work that fails starts again, and leaves nobody waiting."""

import gevent
import pytest
from gevent.event import Event

from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.workers import loops


def test_a_loop_starts_again_however_it_ends(monkeypatch):
    monkeypatch.setattr(loops, "OUTAGE_SECONDS", 0)
    ends, is_steady = [TypeError(), None, DatabaseUnavailable(), gevent.Timeout()], Event()

    def loop():
        if not ends:
            is_steady.set()
            Event().wait()
        elif error := ends.pop():
            raise error

    running = loops.keep_running("test", loop, pause=0)
    assert is_steady.wait(20)
    running.kill()
    assert running.dead


@pytest.mark.parametrize(("transition", "key"), [(lambda items: [], str), (list, int)])
def test_a_batcher_that_goes_wrong_fails_its_caller(transition, key):
    with gevent.Timeout(20), pytest.raises(ValueError, match=r"shorter|literal"):
        Batcher(transition, key)("item")
