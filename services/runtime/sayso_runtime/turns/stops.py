"""The three ways in which a turn stops without acting on the person's messages."""

from dataclasses import field

from sayso_runtime.turns.events import TurnFailed
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_shared.logs import log
from sayso_shared.records import record

FAILURES = {
    "model_timeout": "The model took too long, so I have not acted on that.",
    "model_rate_limited": "The model is over its limit just now, so I have not acted on that.",
    "model_unavailable": "I cannot reach the model just now, so I have not acted on that.",
    "model_invalid_output": "The model's answer made no sense to me, so I have not acted on that.",
    "model_policy_rejected": "The model declined that message, so I have not acted on it.",
    "model_config_error": "The model is not set up correctly, which an admin needs to fix.",
    "turn_failed": "Something went wrong on my side, so I have not acted on that.",
}
WRONG_TOOL = "The model picked the wrong tool, so I have not acted on that. Try again has it pick another."


@record
class Paused:
    """The turn stopped because an admin has paused something that it needs."""

    switch: str
    """The name of that pause."""


@record
class Overtaken:
    """The turn stopped because a newer input has come, or its lease has ended."""


@record
class Failed:
    """The turn stopped because a call to the model, or Sayso's own code, has failed."""

    code: str
    """One of the keys of FAILURES."""
    event: TurnFailed = field(default_factory=TurnFailed)
    """What the model will remember of it, which names the model's mistake if it made one."""

    @property
    def text(self) -> str:
        """What the person is told."""
        return WRONG_TOOL if self.event.mistake == "wrong_plugin" else FAILURES[self.code]

    def report(self, outcome: TurnOutcome) -> None:
        """Put the code in the log, on the outcome, and on the context receipt of the last call."""
        log.warning("turn_failed", chat=outcome.chat_id, code=self.code)
        outcome.failure = self.code
        if outcome.calls:
            outcome.calls[-1]["failure"] = self.code


Stop = Paused | Overtaken | Failed
