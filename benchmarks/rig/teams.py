"""The soak's requests between people. Each button is tapped 25 times at once, and many an Accept races a Withdraw."""

import asyncio
import contextlib
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import psycopg

from benchmarks.rig.bots import Peer
from benchmarks.rig.journeys import errand
from benchmarks.rig.world import Json, Shown

TAPS = 25
ASKING = re.compile(r"Request (\w+) of (\w+): (.+)\.$")
HAPPENED = "Accepted", "List joined", "Reminder set", "Request accepted", "Request approved"
ADD_LIST = "INSERT INTO lists (person_id, name, key) SELECT person_id, '{0}', '{0}' FROM chats WHERE address = '{1}'"
EFFECTS = "SELECT description FROM tasks UNION ALL SELECT name FROM list_members"


def request_call(message: str) -> Json | None:
    """The model's call for a team's message, or None for anybody else's."""
    if not (found := ASKING.search(message)):
        return None
    kind, person, words = found.groups()
    todo = {"description": words, "date": "2031-05-20"}
    return {
        "hand_over": {"plugin": "team", "action": "propose_hand_over", "input": todo | {"person": person}},
        "share": {"plugin": "team", "action": "propose_share", "input": {"list": words, "person": person}},
        "approval": {"plugin": "reminder", "action": "propose_create", "input": todo | {"time": "09:00"}},
    }[kind]


def says_it_happened(shown: Shown) -> bool | None:
    """None if the message does not say how a request ended."""
    if "Nothing was saved" in shown.text:
        return False
    return True if shown.text.startswith(HAPPENED) and "has yet to" not in shown.text else None


@dataclass
class Team:
    """One sender, who asks one kind of thing of these receivers, again and again."""

    bot: Peer
    kind: str
    sender: int
    receivers: list[int]
    dice: random.Random
    patience: float
    stalls: int = 0
    """How often somebody waited in vain for a message."""
    answers: dict[str, str] = field(default_factory=dict)
    """What was tapped for each request that reached its receivers."""

    @property
    def people(self) -> list[int]:
        return [self.sender, *self.receivers]

    async def ask(self) -> None:
        world, words = self.bot.world, f"joint {errand()}"
        since = {user: len(world.chats[user].shown) for user in self.people}

        async def shown_with(user: int, label: str) -> Shown:
            return await world.chats[user].wait(
                lambda shown: words in shown.text and shown.button(label), since[user], self.patience
            )

        if self.kind == "share":
            await self._add_list(words)
        await world.deliver(world.message(self.sender, f"Request {self.kind} of person{self.receivers[0]}: {words}."))
        yes = "Approve" if self.kind == "approval" else "Accept"
        await self._tap([(self.sender, await self._preview(words, since[self.sender]), "Approve")])
        withdraw = self.sender, await shown_with(self.sender, "Withdraw"), "Withdraw"
        copies = [(user, await shown_with(user, yes)) for user in self.receivers]
        yeses, noes = ([(*copy, label) for copy in copies] for label in (yes, "Decline"))
        answers = {"yes": yeses, "no": [*noes, withdraw], "yes or no": yeses + noes, "race": [*yeses, withdraw]}
        self.answers[words] = answer = self.dice.choices(list(answers), [2, 1, 1, 4])[0]
        await self._tap(answers[answer])
        await world.chats[self.sender].wait(
            lambda shown: words in shown.text and says_it_happened(shown) is not None, since[self.sender], self.patience
        )

    async def _preview(self, words: str, since: int) -> Shown:
        """Wait for the sender's preview, and take up any offer to try again."""
        world, chat = self.bot.world, self.bot.world.chats[self.sender]
        while True:
            shown = await chat.wait(
                lambda shown: shown.button("Try again") or (words in shown.text and shown.button("Approve")),
                since,
                self.patience,
            )
            if shown.button("Approve"):
                return shown
            since = chat.shown.index(shown, since) + 1
            await world.deliver(world.tap(self.sender, shown, "Try again"), self.patience)

    async def _add_list(self, name: str) -> None:
        async with asyncio.timeout(self.patience):
            while True:
                with contextlib.suppress(psycopg.OperationalError):  # Postgres may just have been killed.
                    self.bot.stores.query(ADD_LIST.format(name, self.sender) + " ON CONFLICT DO NOTHING")
                    return
                await asyncio.sleep(0.5)

    async def _tap(self, buttons: list[tuple[int, Shown, str]]) -> None:
        async def flood(button: tuple[int, Shown, str]) -> None:
            # Withdraw and Decline need a turn, so without this they would nearly always lose.
            await asyncio.sleep(self.dice.uniform(0, 0.2))
            world = self.bot.world
            await asyncio.gather(*(world.deliver(world.tap(*button), self.patience) for _ in range(TAPS)))

        await asyncio.gather(*map(flood, buttons))

    def accounts(self, user: int, words: str) -> set[bool]:
        """All that this person was told of how a request ended. An edit counts as about what its message was about."""
        shown = self.bot.world.chats[user].shown
        about = {each.message_id for each in shown if words in each.text}
        return {said for each in shown if each.message_id in about and (said := says_it_happened(each)) is not None}


def check_teams(bot: Peer, teams: list[Team], warned: set[int]) -> dict[str, float]:
    """`warned` has the people who were told that a message may be missing."""
    effects = Counter(words for (words,) in bot.stores.query(EFFECTS) if words.startswith("joint "))
    answers = {words: answer for team in teams for words, answer in team.answers.items()}
    told = [
        (user, team.accounts(user, words), words in effects)
        for team in teams
        for words in team.answers
        for user in team.people
    ]
    ends = bot.stores.query("SELECT kind, state, count(*) FROM requests GROUP BY 1, 2 ORDER BY 1, 2")
    races = Counter(words in effects for words, answer in answers.items() if answer == "race")
    return {
        **{f"requests: {kind} {state}": count for kind, state, count in ends},
        "races won by the yes": races[True],
        "races won by Withdraw": races[False],
        "REQUESTS STALLED IN SILENCE": sum(team.stalls for team in teams if warned.isdisjoint(team.people)),
        "REQUESTS DOUBLED": effects.total() - len(effects),
        "REQUESTS LOST": sum(answer == "yes" and words not in effects for words, answer in answers.items()),
        "DONE WITHOUT A YES": sum(answers.get(words, "no") == "no" for words in effects),
        "TOLD WHAT IS NOT SO": sum((not happened) in said for _, said, happened in told),
        "NEVER TOLD THE END": sum(not said and user not in warned for user, said, _ in told),
    }
