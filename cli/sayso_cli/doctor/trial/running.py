"""Runs a whole trial, a few conversations at once, and prints its report."""

import datetime
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from gevent.pool import Pool

from sayso_cli.doctor.model_server import check_model
from sayso_cli.doctor.trial.chat import Chat
from sayso_cli.doctor.trial.playing import Played, Player
from sayso_cli.doctor.trial.sandbox import Sandbox, open_sandboxes
from sayso_cli.doctor.trial.scripts import BUILT_IN_FILE, Script, read_scripts
from sayso_cli.printing import print_json
from sayso_runtime.model.provider import BUILT_IN, Provider
from sayso_runtime.providers import choose_provider
from sayso_shared.errors import PlainError
from sayso_shared.people.zones import REGIONS, find_zone
from sayso_shared.settings.model_groups import MediaSettings

# The hour on the person's clock, so that "at 8am" has passed and "at 8pm" has not, whenever the trial is run.
HOUR = 10
# Each sandbox holds up to a dozen of the embedded Postgres's 200 connections.
MOST_AT_ONCE = 16
TOKENS_PER_CALL = 1000
PLAYER = "Trialist"


def run_trial(settings: MediaSettings, path: Path | None, *, as_json: bool) -> bool:
    """Print how each conversation in the file went, and return whether none went wrong. Raises PlainError."""
    timezone = find_morning_zone(datetime.datetime.now(datetime.UTC))
    scripts = read_scripts(path or BUILT_IN_FILE, datetime.datetime.now(ZoneInfo(timezone)).date())
    chosen, progress = choose_provider(settings, needs_encoder=True), sys.stderr if as_json else sys.stdout
    print(_announce(chosen.provider, scripts), file=progress, flush=True)
    if (finding := check_model(settings)).is_fault:
        raise PlainError(f"The trial has not begun, because of the model. {finding.text}")
    at_once = 1 if chosen.provider.name == BUILT_IN else min(settings.model_concurrency, len(scripts), MOST_AT_ONCE)
    results: list[Played] = []
    with open_sandboxes(at_once, settings, chosen) as sandboxes, closing(_play(sandboxes, scripts, timezone)) as played:
        for result in played:
            results.append(result)
            print(_describe(result, len(results), len(scripts)), file=progress, flush=True)
    scores = Counter(result.score for result in results)
    totals = {score: scores[score] for score in ("right", "friction", "wrong")} | {
        name: sum(getattr(result, name) for result in results) for name in ("calls", "input_tokens", "output_tokens")
    }
    if as_json:
        print_json({"model": chosen.provider.model, **totals, "conversations": results})
    else:
        print("\n{right} right, {friction} right with needless friction, {wrong} wrong.".format(**totals))
        if chosen.provider.name != BUILT_IN:
            print("That took {calls} calls, {input_tokens:,} tokens in and {output_tokens:,} out.".format(**totals))
    return not scores["wrong"]


def find_morning_zone(now: datetime.datetime) -> str:
    """Return a city's time zone in which it is `HOUR` o'clock, or as near to that as any."""
    cities = sorted(name for name in available_timezones() if name.startswith(REGIONS) and find_zone(name) == name)
    return min(cities, key=lambda name: abs(now.astimezone(ZoneInfo(name)).hour - HOUR))


def _play(free: list[Sandbox], scripts: Sequence[Script], timezone: str) -> Generator[Played, None, None]:
    """Yield each conversation's result as it ends. The first error stops them all."""

    def play(script: Script) -> Played | Exception:
        sandbox = free.pop()
        try:
            sandbox.clear()
            others = [Chat(sandbox, name, timezone) for name in script.others]
            return Player(Chat(sandbox, PLAYER, timezone, script.todos), others, script).play()
        except Exception as error:  # Returned, since gevent prints the traceback of one that is raised.
            return error
        finally:
            free.append(sandbox)

    pool = Pool(len(free))
    results = pool.imap_unordered(play, scripts)
    try:
        for result in results:
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        results.kill()
        pool.kill()


def _announce(provider: Provider, scripts: Sequence[Script]) -> str:
    what = "1 conversation" if len(scripts) == 1 else f"{len(scripts)} conversations"
    if provider.name == BUILT_IN:
        return f"Trying the built-in interpreter on {what}, apart from your own data.\n"
    calls = 2 * sum(step.is_message for script in scripts for step in script.steps)
    return (
        f"Trying {provider.model} on {what}, apart from your own data. That takes about {calls} "
        f"calls and {calls * TOKENS_PER_CALL:,} tokens, besides the model's reasoning. Ctrl-C stops it.\n"
    )


def _describe(result: Played, count: int, total: int) -> str:
    why = "".join(filter(str.isprintable, result.why))  # A model's words must not steer the terminal.
    line = f"{count:{len(str(total))}}/{total} {result.score.upper() if result.score == 'wrong' else result.score:8}"
    return f"{line} {result.name}: {why}" if why else f"{line} {result.name}"
