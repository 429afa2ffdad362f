"""Puts each line of stdin through a dry turn, and prints the result. Import this only after `patch_for_imports`."""

import datetime
import json
import signal
import sys
from collections.abc import Iterator, Sequence

import gevent
from gevent.pool import Pool

from sayso.text import shorten
from sayso_cli.connecting import database
from sayso_cli.settings.checks import warn_of_misspelt_settings
from sayso_runtime.dry_turns import DryTurns, Understood
from sayso_runtime.providers import choose_provider
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs
from sayso_shared.plugin_host.installed.generations import Generations
from sayso_shared.plugin_host.registry import Registry, load_registry
from sayso_shared.settings.groups import CoreSettings, load
from sayso_shared.settings.model_groups import ModelSettings

LONGEST_QUOTE = 80


def understand_lines(others: Sequence[str], *, as_json: bool) -> bool:
    """Print one line for each line of stdin, in order and as soon as it is known. Return whether no turn failed."""
    warn_of_misspelt_settings()
    settings, model = load(CoreSettings), load(ModelSettings)
    configure_logs("understand", "error")
    turns = DryTurns(choose_provider(model, needs_encoder=True), _read_registry(settings), settings.timezone, others)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nothing is left to tidy, and gevent would log Ctrl-C as an error.

    def understand(text: str) -> tuple[str, Understood]:
        return text, turns.understand(text, datetime.datetime.now(datetime.UTC))

    is_well, at_once = True, model.model_concurrency
    for text, understood in Pool(at_once).imap(understand, _read_lines(), maxsize=at_once):
        print(_as_json(text, understood) if as_json else _as_words(text, understood), flush=True)
        is_well &= not understood.failure
    return is_well


def _read_registry(settings: CoreSettings) -> Registry:
    """Return the registry, with the installed plugins if there is a database that can be read. None is made."""
    registry = load_registry(settings)
    if settings.installed_plugins and (settings.database_url or (settings.home / "postgres").exists()):
        try:
            Generations(registry, database).refresh()
        except PlainError as error:
            print(f"Installed plugins are left out. {error}", file=sys.stderr)
    return registry


def _read_lines() -> Iterator[str]:
    with open(0, encoding="utf-8-sig", errors="replace", newline="\n", closefd=False) as stdin:
        # On a thread, so that earlier lines are answered while the next is awaited.
        while line := gevent.get_hub().threadpool.apply(stdin.readline):
            yield line.rstrip("\r\n")


def _as_json(text: str, understood: Understood) -> str:
    fields = {name: getattr(understood, name) for name in ("plugin", "action", "input", "operation")}
    return json.dumps({"text": text, **fields} | ({"error": understood.failure} if understood.failure else {}))


def _as_words(text: str, understood: Understood) -> str:
    result = understood.reply or "nothing"
    if understood.operation:
        input = json.dumps(understood.input, ensure_ascii=False)
        result = f"{understood.operation}: {understood.plugin}.{understood.action} {input} {understood.reply}"
    line = " ".join(f"{shorten(text, LONGEST_QUOTE)} -> {result}".split())
    return "".join(filter(str.isprintable, line))  # A model's words must not steer the terminal.
