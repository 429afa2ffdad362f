"""Somebody who uses Sayso in Telegram."""

from dataclasses import dataclass
from typing import Any

from benchmarks.rig.bots import Sayso
from benchmarks.rig.world import Json, Shown, calling, todo_model

DATE = "2031-05-20"


@dataclass
class Person:
    """Each step names words that its answer must have, so that a refusal is never timed in its place."""

    bot: Sayso
    user: int

    @property
    def name(self) -> str:
        return f"person{self.user}"

    async def say(self, text: str, until: str) -> Shown:
        """Send a message, and return the first new one that has these words."""
        world = self.bot.world
        return await world.send(
            self.user,
            world.message(self.user, text),
            lambda shown: shown.call["method"] == "sendMessage" and shown.has(until),
        )

    async def ask_for(self, plugin: str, action: str, input: Json, until: str = "Approve", **others: Any) -> Shown:
        """Send a message that the model takes for this call."""
        self.bot.world.model = calling(plugin, action, input, **others)
        try:
            return await self.say("Go on", until)
        finally:
            self.bot.world.model = todo_model

    async def tap(self, on: Shown, label: str, until: str, seen_by: "Person | None" = None) -> Shown:
        """Tap a button, and return the first message with these words that this person or the other then sees."""
        world = self.bot.world
        return await world.send((seen_by or self).user, world.tap(self.user, on, label), lambda shown: shown.has(until))
