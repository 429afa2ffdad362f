"""Loads the sentence encoder in the background, so that a worker starts at once, and also without it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import gevent
from gevent.event import Event

from sayso_runtime.interpreter.encoder_files import find_files
from sayso_runtime.interpreter.examples import example_sentences
from sayso_shared.errors import PlainError
from sayso_shared.logs import log
from sayso_shared.workers.loops import run_until_done

if TYPE_CHECKING:
    from sayso_runtime.interpreter.meanings import Meanings

WAIT_SECONDS = 5
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 600


class Loading:
    """The loading of the encoder and its examples. It starts at once, and is tried until it succeeds."""

    def __init__(self, folder: Path | None, loaded: "Meanings | None" = None) -> None:
        self._folder = folder
        self._meanings: Meanings | None = loaded
        self._was_tried = Event()
        if loaded:
            self._was_tried.set()
        else:
            gevent.spawn(run_until_done, "encoder", self._load, LONGEST_PAUSE_SECONDS)

    def wait(self) -> "Meanings | None":
        """Return what has been loaded, or None. Only the first try is waited for, and only for so long."""
        self._was_tried.wait(WAIT_SECONDS)
        return self._meanings

    @property
    def has_failed(self) -> bool:
        """Whether the first try is over, and none has succeeded yet."""
        return self._was_tried.is_set() and not self._meanings

    def _load(self) -> None:
        try:
            # On a thread, since it computes for a second or more, and the worker's other chats must go on.
            self._meanings = gevent.get_hub().threadpool.apply(_build, (self._wait_for_files(),))
        finally:
            self._was_tried.set()
        log.info("encoder_loaded")

    def _wait_for_files(self) -> Path:
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                return find_files(self._folder)
            except PlainError as error:
                log.warning("encoder_unavailable", advice=str(error), again_in_seconds=pause)
            self._was_tried.set()
            gevent.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def load_meanings(folder: Path | None = None) -> "Meanings":
    """Return the meanings, however long the encoder takes to fetch and load. Raises PlainError if it cannot be had."""
    return _build(find_files(folder))


def _build(folder: Path) -> "Meanings":
    # Read as numpy is imported. Its threads spin while they wait, which costs more than they save on sums this small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sayso_runtime.interpreter.encoder import Encoder
    from sayso_runtime.interpreter.meanings import Meanings

    return Meanings(Encoder(folder), example_sentences())
