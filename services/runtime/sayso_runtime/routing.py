"""Routes a turn by the kind of its first unanswered input: messages, a file, a tap or a command."""

from dataclasses import replace

from sayso.errors import InvalidInput
from sayso_runtime.commands.links import Addresses
from sayso_runtime.commands.running import Commands
from sayso_runtime.drafts.closing import discard
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.errands import offer_rest_of_dropped
from sayso_runtime.drafts.plugin_caller import PluginCaller, TodosOnDemand
from sayso_runtime.errands import go_on
from sayso_runtime.media.reading import MediaReader
from sayso_runtime.messages import MOST_TRIES, MessageReader
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.requests.reasons import take_reason
from sayso_runtime.taps import apply_tap
from sayso_runtime.turns.daily_limit import keep_until_reset
from sayso_runtime.turns.kept import Kept, keep_until_resumed, read_kept
from sayso_runtime.turns.lease import LeaseLost
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.stops import FAILURES
from sayso_runtime.turns.turn import Input, Turn
from sayso_shared.admin.token_use import is_at_limit
from sayso_shared.chat.inputs import LONGEST_TEXT, Call, Media, SlashCommand, Tap, Text, Unsupported
from sayso_shared.chat.messages import Message
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.people.zones import is_known_zone
from sayso_shared.plugin_host.hosting import Hosting

UNSUPPORTED = {
    "edit": "Editing a message changes nothing here. Send the correction as a new message.",
    "long": f"I read up to {LONGEST_TEXT:,} characters at a time. Please send a shorter message.",
    "other": "I can't read that kind of message. Please write what you need.",
}
NO_ACCESS = "You no longer have access. An admin can restore it."
UNREADABLE_INPUT = "I could not read something that you sent, so I have not acted on it. Please send it again."
UNREADABLE_DRAFT = "I could not read a draft of yours, so I have discarded it. Please tell me again what you wanted."
UNKNOWN_ZONE = "I no longer know your time zone, so I have not acted on that. Name your city, like: /timezone Tokyo"


class Router:
    """The first step of every turn, which chooses the code that takes it."""

    def __init__(
        self,
        db: Database,
        hosting: Hosting,
        chosen: ChosenProvider,
        media: MediaReader,
        addresses: Addresses,
        daily_limit: int,
    ) -> None:
        self._db = db
        self._hosting = hosting
        self._media = media
        self._daily_limit = daily_limit
        self._messages = MessageReader(db, hosting, chosen, daily_limit)
        self._commands = Commands(db, addresses, has_model=chosen.has_model)

    def route(self, turn: Turn) -> TurnOutcome:
        """Hand the turn to the code for its first input, and return the outcome. Raises LeaseLost."""
        outcome = self._hand_on(turn)
        offer_rest_of_dropped(outcome)
        return outcome

    def _hand_on(self, turn: Turn) -> TurnOutcome:
        if not turn.inputs:  # They waited for so long that retention deleted them.
            return TurnOutcome.of(turn, turn.revision)
        first = turn.inputs[0]
        if not turn.authority.admitted:
            return _reply(turn, turn.inputs[-1], NO_ACCESS)
        if turn.tries > MOST_TRIES + 1:  # Even the offer to try again has failed.
            log.error("turn_given_up", chat=turn.id, revision=first.revision)
            return _fail(turn, first, FAILURES["turn_failed"])
        if turn.unreadable_drafts:
            return _discard_unreadable_drafts(turn)
        if not is_known_zone(turn.timezone):  # Only setting a new zone can go ahead.
            if not _sets_zone(first):
                log.error("zone_unreadable", person=turn.person_id)
                return _fail(turn, first, UNKNOWN_ZONE)
            turn = replace(turn, timezone="UTC")
        if turn.awaited_reason and (outcome := take_reason(self._db, turn, first)):
            return outcome
        match first.body:
            case Text():
                return self._understand_messages(turn)
            case Media() as media:
                return self._read_media(turn, first, media)
            case Tap(action="say" | "dismiss") as tap:
                return self._use_or_dismiss_kept(turn, first, tap)
            case Tap(action="go_on") as tap:
                return go_on(self._db, self._messages, turn, first, tap)
            case Unsupported("unreadable"):
                return _fail(turn, first, UNREADABLE_INPUT)
            case Unsupported(what):
                return _reply(turn, first, UNSUPPORTED[what])
        return self._act_without_model(turn, first)

    def _understand_messages(self, turn: Turn) -> TurnOutcome:
        match turn.inputs:
            # With no draft to cancel, the command can only take back the message before it.
            case [_, Input(body=SlashCommand(name="cancel" | "discard")) as command, *_] if not turn.latest_draft_state:
                return _reply(turn, command, "Okay, I dropped that. Nothing was saved.")
        messages = self._messages.take_leading(turn)
        return self._messages.understand(turn, messages[-1].revision, messages)

    def _read_media(self, turn: Turn, input: Input, media: Media) -> TurnOutcome:
        if not self._media.reads(media) and (caption := media.without_file):
            return self._messages.understand(turn, input.revision, [replace(input, body=caption)])
        kept = Kept([input], input.revision, turn.unapplied)
        if "model" in turn.paused:
            return keep_until_resumed("model", turn, kept)
        if self._media.reads(media) and is_at_limit(turn.tokens_today, self._daily_limit):
            return keep_until_reset(turn, kept)
        return self._media.offer_text(turn, input, media)

    def _use_or_dismiss_kept(self, turn: Turn, input: Input, tap: Tap) -> TurnOutcome:
        kept = read_kept(tap.value)
        if tap.action == "dismiss":
            outcome = replace(TurnOutcome.of(turn, input.revision), unapplied=kept.unapplied_after(turn))
            outcome.replies.edit(tap.message_id, Message(text="Discarded.", kind="closed"))
            return outcome
        if isinstance(media := kept.messages[0].body, Media):
            outcome = self._read_media(turn, replace(kept.messages[0], revision=input.revision), media)
        else:
            outcome = self._messages.understand(turn, input.revision, kept.messages, kept)
        if outcome.replies.messages:  # Otherwise the turn was overtaken, and will be run again.
            outcome.replies.edit(tap.message_id, None)
        return outcome

    def _act_without_model(self, turn: Turn, first: Input) -> TurnOutcome:
        catalog = self._hosting.registry.catalog(turn.authority)
        todos = TodosOnDemand(self._db.begin, turn.person_id)
        caller = PluginCaller.of(self._hosting, turn, first.sent_at, catalog, todos)
        drafting = Drafting(turn, TurnOutcome.of(turn, first.revision), catalog, caller)
        try:
            match first.body:
                case Tap() as tap:
                    apply_tap(self._db, self._commands, drafting, tap)
                case Call(plugin, action, input):
                    drafting.start(plugin, action, input)
                case SlashCommand() as command:
                    self._commands.run(drafting, command)
        except InvalidInput:
            return _reply(turn, first, "I can't do that as it was asked. Please tell me in words.")
        except (DatabaseUnavailable, LeaseLost):
            raise
        except Exception as error:
            log.warning("turn_raised", chat=turn.id, error=error)
            return replace(_reply(turn, first, FAILURES["turn_failed"]), failure="turn_failed")
        return drafting.outcome


def _reply(turn: Turn, last: Input, text: str) -> TurnOutcome:
    """Return an outcome that only shows this text, and counts every input up to `last` as answered."""
    outcome = TurnOutcome.of(turn, last.revision)
    outcome.show(text)
    return outcome


def _fail(turn: Turn, input: Input, text: str) -> TurnOutcome:
    """Return an outcome that gives this input up. It may have been a correction, so it holds back older previews."""
    return replace(_reply(turn, input, text), unapplied=input.revision, failure="turn_failed")


def _discard_unreadable_drafts(turn: Turn) -> TurnOutcome:
    """Return an outcome that answers no input, so that the next turn takes them without these drafts."""
    # Such a draft may no longer say which preview is its own, so all older ones are held back.
    outcome = replace(TurnOutcome.of(turn, turn.answered), unapplied=turn.inputs[0].revision)
    for draft in turn.unreadable_drafts:
        discard(outcome, draft)
    outcome.show(UNREADABLE_DRAFT)
    return outcome


def _sets_zone(input: Input) -> bool:
    match input.body:
        case SlashCommand("timezone", words) | Tap("command", ["timezone", words]):
            return bool(words.strip())
    return False
