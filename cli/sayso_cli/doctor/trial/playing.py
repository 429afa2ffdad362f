"""Plays the person's part of one conversation, and scores it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sayso_cli.doctor.trial.chat import Chat, LiveButton
from sayso_cli.doctor.trial.scoring import find_faults_handed, find_faults_shown, find_faults_stored
from sayso_cli.doctor.trial.scripts import Script, ScriptStep
from sayso_shared.chat.inputs import Text, read_typed
from sayso_shared.errors import PlainError

Score = Literal["right", "friction", "wrong"]

# A model that goes on proposing is not followed for ever.
MOST_EXTRA_APPROVALS = 5
REFUSED = "The model refuses the requests, so the trial has stopped; `sayso doctor` says what to put right."


@dataclass(frozen=True)
class Played:
    """How one conversation went."""

    name: str
    score: Score
    why: str
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    transcript: list[str]
    """The person's moves, each after "> ", and Sayso's messages."""


class Player:
    """A patient person who follows a script. They try again, answer what it foresees, and approve every preview.

    The others accept at once whatever they are asked.
    """

    def __init__(self, chat: Chat, others: Sequence[Chat], script: Script) -> None:
        self._chat = chat
        self._others = others
        self._script = script
        self._transcript = [seen.text for seen in chat.seen()]
        self._seen = len(self._transcript)
        self._moves = 0
        self._extras: list[str] = []
        self._faults: list[str] = []
        self._failures: list[str] = []

    def play(self) -> Played:
        """Take every step, and return the score. Raises PlainError if the provider refuses the key."""
        started, before = time.monotonic(), self._chat.todos()
        for step in self._script.steps:
            self._take(step)
        # Every preview that is left is approved, so that one which should not be there shows in what is stored.
        for _ in range(MOST_EXTRA_APPROVALS):
            if not self._tap_extra(lambda button: button.is_approve):
                break
        self._faults += find_faults_stored(self._script, before, self._chat.todos())
        self._faults += find_faults_handed(
            self._script, [todo for each in self._others for todo in each.todos().values()]
        )
        calls = self._chat.calls()
        tokens_in, tokens_out = (sum(call.get(name, 0) for call in calls) for name in ("input_tokens", "output_tokens"))
        seconds = round(time.monotonic() - started, 1)
        return Played(self._script.name, *self._score(), len(calls), tokens_in, tokens_out, seconds, self._transcript)

    def _score(self) -> tuple[Score, str]:
        failed = f" (after {', '.join(dict.fromkeys(self._failures))})" if self._failures else ""
        if self._faults:
            return "wrong", self._faults[0] + failed
        if (extra := self._moves - len(self._script.steps)) > 0:
            return "friction", f"took {extra} more than it needs: {', '.join(self._extras)}{failed}"
        return "right", ""

    def _take(self, step: ScriptStep) -> None:
        first = self._seen
        if step.is_message:
            self._say(step)
        if not self._is_met(step, first):
            self._tap_extra(lambda button: button.action == "go_on")
        if step.if_asked and not self._is_met(step, first) and not self._tap_extra(_labelled(step.if_asked)):
            self._extras.append(f'saying "{step.if_asked}"')
            self._say(ScriptStep(say=step.if_asked))
        # A button that is not there may not have been needed. If it was, the todos will show that.
        if step.tap and (button := self._find(_labelled(step.tap))):
            self._tap(button)
        self._faults += find_faults_shown(step, self._chat.seen()[first:])

    def _is_met(self, step: ScriptStep, first: int) -> bool:
        """Return whether the step's button is there, or its message has had the reply that it needs."""
        if step.tap:
            return self._find(_labelled(step.tap)) is not None
        return not any(find_faults_shown(step, self._chat.seen()[first:]))

    def _say(self, step: ScriptStep) -> None:
        body = read_typed(step.say)
        if isinstance(body, Text):
            replied = [str(seen.id) for seen in self._chat.seen() if step.reply_to and step.reply_to.search(seen.text)]
            if step.reply_to and not replied:
                self._faults.append(f"showed no {step.reply_to.pattern} to reply to")
            body = replace(body, excerpt=step.forward, sender=step.sender, reply_to=replied[-1] if replied else None)
        move = f"{step.say} (forwarded: {step.forward})".lstrip() if step.forward else step.say
        self._note(move, self._chat.send(body))

    def _tap(self, button: LiveButton) -> None:
        self._note(f"[{button.label}]", self._chat.tap(button), may_retry=button.action != "say")

    def _tap_extra(self, wanted: Callable[[LiveButton], bool]) -> bool:
        """Press a button that the script has no step for, and return whether there was one."""
        if button := self._find(wanted):
            self._extras.append(f"tapping {button.label}")
            self._tap(button)
        return button is not None

    def _find(self, wanted: Callable[[LiveButton], bool]) -> LiveButton | None:
        return next(filter(wanted, self._chat.buttons()), None)

    def _note(self, move: str, failures: list[str], *, may_retry: bool = True) -> None:
        """Record a move and its replies. If it failed, press Try again once."""
        if "model_config_error" in failures:
            raise PlainError(REFUSED)
        for other in self._others:
            if accept := next(filter(_labelled("Accept"), other.buttons()), None):
                other.tap(accept)
        replies = self._chat.seen()[self._seen :]
        self._transcript += [f"> {move}", *(seen.text for seen in replies)]
        self._seen += len(replies)
        self._moves += 1
        self._failures += failures
        if failures and may_retry:
            self._tap_extra(lambda button: button.action == "say")


def _labelled(words: str) -> Callable[[LiveButton], bool]:
    return lambda button: words.casefold() in button.label.casefold()
