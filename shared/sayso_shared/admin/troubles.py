"""The troubles that Sayso can be in, each with a code for programs and a sentence for an admin."""

import datetime
from dataclasses import dataclass
from typing import Literal

LinkCode = Literal[
    "telegram_starting",
    "telegram_unreachable",
    "telegram_token_refused",
    "telegram_other_poller",
    "telegram_webhook_active",
    "telegram_webhook_refused",
    "telegram_webhook_replaced",
    "telegram_webhook_failing",
]
"""What can keep Telegram's updates from an ingress that is running."""

TroubleCode = Literal[
    "postgres_down",
    "postgres_cannot_write",
    "redis_down",
    "no_worker",
    "no_ingress",
    LinkCode,
    "disk_nearly_full",
    "sends_stalled",
    "model_refused",
    "model_failing",
    "no_encoder",
    "unknown_outcomes",
    "stuck_attempts",
    "waiting_too_long",
    "messages_dropped",
    "people_unreachable",
    "paused",
]

ADVICE: dict[TroubleCode, str] = {
    "postgres_down": "Postgres cannot be reached; see that it runs and has disk space, and check SAYSO_DATABASE_URL.",
    "postgres_cannot_write": "Postgres cannot write; free some space on its disk, or end its read-only mode.",
    "redis_down": "Redis cannot be reached; start it or `sayso up`, and check any SAYSO_REDIS_URL and certificate.",
    "no_worker": "No {subject} worker is running; start `sayso up`, or `sayso run {subject}`.",
    "no_ingress": "No ingress is taking the bot's messages; start `sayso up`, or `sayso run ingress`.",
    "telegram_starting": "Telegram has not answered yet; give it a few seconds.",
    "telegram_unreachable": "Telegram cannot be reached; check the network and HTTPS_PROXY.",
    "telegram_token_refused": "Telegram refuses SAYSO_TELEGRAM_TOKEN; get a new one from @BotFather.",
    "telegram_other_poller": "Another program is polling with this bot token; stop it, or use another bot.",
    "telegram_webhook_active": "This bot has a webhook; set SAYSO_PUBLIC_URL, or run `sayso doctor --delete-webhook`.",
    "telegram_webhook_refused": "Telegram refuses the webhook; SAYSO_PUBLIC_URL must be a public HTTPS address.",
    "telegram_webhook_replaced": "Another program has replaced this bot's webhook; stop it, and restart the ingress.",
    "telegram_webhook_failing": "Telegram cannot deliver updates; check that SAYSO_PUBLIC_URL reaches the ingress.",
    "disk_nearly_full": "The disk of SAYSO_HOME is nearly full; free some space before Postgres stops.",
    "sends_stalled": "Messages cannot be sent to Telegram for now; check the notifier's network and bot token.",
    "model_refused": (
        "The model's provider refused the last request; check SAYSO_MODEL_API_KEY and its credit with `sayso doctor`, "
        "then send the bot a message."
    ),
    "model_failing": "The model has failed several turns in a row; `sayso doctor` says why.",
    "no_encoder": (
        "The sentence encoder could not be loaded, so little but commands and “Remind me to ...” is understood; "
        "Sayso keeps trying, and the runtime's log says what to put right."
    ),
    "unknown_outcomes": "The outcome of {count} is unknown; check the outside service, and resolve it in the console.",
    "stuck_attempts": "Five minutes have not been enough to finish {count}; see the executor's log.",
    "waiting_too_long": "Work has waited in {subject} for over two minutes; see the workers' logs, or add a worker.",
    "messages_dropped": "Sayso dropped {count} in the last day; the console shows whose, and the notifier's log why.",
    "people_unreachable": "The bot cannot reach {count}; `sayso user list` shows who must send it /start.",
    "paused": "An admin has paused {subject}; `sayso resume {subject}` ends that.",
}
# What `{count}` counts in those sentences, in the singular and the plural.
COUNTED: dict[TroubleCode, tuple[str, str]] = {
    "unknown_outcomes": ("attempt", "attempts"),
    "stuck_attempts": ("attempt", "attempts"),
    "messages_dropped": ("message", "messages"),
    "people_unreachable": ("person", "people"),
}


@dataclass(frozen=True)
class Trouble:
    """Something that is wrong now. It names no person, and holds none of anybody's words."""

    code: TroubleCode
    subject: str
    """The part that is affected, such as "postgres", or a kind of worker, a step or a switch."""
    advice: str
    """One sentence that says what is wrong and what to do."""
    count: int = 1
    """How many attempts, messages or people are affected, where those are counted."""
    latest_at: datetime.datetime | None = None
    """When the newest unknown outcome became unknown."""


def trouble(code: TroubleCode, subject: str, count: int = 1, latest_at: datetime.datetime | None = None) -> Trouble:
    """Return the trouble of this code, with its sentence filled in."""
    one, many = COUNTED.get(code, ("", ""))
    advice = ADVICE[code].format(subject=subject, count=f"{count:,} {one if count == 1 else many}")
    return Trouble(code, subject, advice, count, latest_at)
