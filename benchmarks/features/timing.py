"""Times the steps of each feature, and prints them."""

import asyncio
import statistics
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TypeVar

ROUNDS = 7

T = TypeVar("T")


class Stopwatch:
    """The times of steps, each of which is named "Feature: step"."""

    def __init__(self) -> None:
        self._seconds: dict[str, list[float]] = defaultdict(list)

    async def time(self, name: str, step: Awaitable[T]) -> T:
        """Take a step, which must not have begun, and return its result."""
        await asyncio.sleep(0.01)  # For what the step before has left to do.
        started = time.perf_counter()
        result = await step
        self._seconds[name].append(time.perf_counter() - started)
        return result

    async def repeat(self, name: str, step: Callable[..., Awaitable[object]], *arguments: object) -> None:
        for _ in range(ROUNDS):
            await self.time(name, step(*arguments))

    def medians(self, *, by_step: bool) -> dict[str, list[float]]:
        """Return the median seconds of each step, under its feature's name or its own."""
        rows = defaultdict(list)
        for name, times in self._seconds.items():
            rows[name if by_step else name.split(": ")[0]].append(statistics.median(times))
        return rows


def print_markdown(watches: dict[str, Stopwatch], *, by_step: bool) -> None:
    """Print a column for each watch. A feature's cell goes from its quickest step to its slowest."""
    columns = [watch.medians(by_step=by_step) for watch in watches.values()]
    print("| `benchmarks.features` |", " | ".join(watches), "|")
    print("|---|" + "--:|" * len(columns))
    for row in columns[0]:
        print(f"| {row} |", " | ".join(_span(column[row]) for column in columns), "|")


def _span(seconds: list[float]) -> str:
    ends = min(seconds), max(seconds)
    figures, unit = (
        ([f"{end:.1f}" for end in ends], "s") if ends[1] >= 0.5 else ([f"{1000 * end:.0f}" for end in ends], "ms")
    )
    return f"{' to '.join(dict.fromkeys(figures))} {unit}"
