"""Decides a turn's outcome, by the kind of its first unanswered input."""

from dataclasses import replace

from sayso.errors import InvalidInput
from sayso_runtime.commands.running import Addresses, Commands
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.plugin_caller import PluginCaller, TodosOnDemand
from sayso_runtime.media.reading import MediaReader
from sayso_runtime.messages import FAILURES, MOST_TRIES, Conversing, Kept, read_kept, wait_for
from sayso_runtime.model.provider import BUILT_IN, Provider
from sayso_runtime.taps import answer_tap
from sayso_runtime.turns.lookups import Stale
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Input, Turn
from sayso_shared.chat.inputs import LONGEST_TEXT, Call, Media, SlashCommand, Tap, Text, Unsupported
from sayso_shared.chat.messages import Message
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.plugin_host.hosting import Hosting

UNSUPPORTED = {
    "edit": "Editing a message changes nothing here. Send the correction as a new message.",
    "long": f"I read up to {LONGEST_TEXT:,} characters at a time. Please send a shorter message.",
    "other": "I can't read that kind of message. Please write what you need.",
}
NO_ACCESS = "You no longer have access. An admin can restore it."


class Answering:
    def __init__(
        self, db: Database, hosting: Hosting, provider: Provider, media: MediaReader, addresses: Addresses
    ) -> None:
        self._db = db
        self._hosting = hosting
        self._media = media
        self._conversing = Conversing(db, hosting, provider)
        self._commands = Commands(db, addresses, has_model=provider.name != BUILT_IN)

    def answer(self, turn: Turn) -> TurnOutcome:
        """Raises Stale if the lease is lost."""
        if not turn.inputs:  # They waited for so long that retention took them.
            return TurnOutcome.of(turn, turn.revision)
        first = turn.inputs[0]
        if not turn.authority.admitted:
            return _reply(turn, turn.inputs[-1], NO_ACCESS)
        if turn.tries > MOST_TRIES + 1:  # Even the offer to try again has failed.
            return _give_up(turn, first)
        match first.body:
            case Text():
                return self._answer_messages(turn)
            case Media() as media:
                return self._answer_media(turn, first, media)
            case Tap(action="say" | "dismiss") as tap:
                return self._answer_kept(turn, first, tap)
            case Unsupported(what):
                return _reply(turn, first, UNSUPPORTED[what])
        return self._answer_without_model(turn, first)

    def _answer_kept(self, turn: Turn, input: Input, tap: Tap) -> TurnOutcome:
        kept = read_kept(tap.value)
        if tap.action == "dismiss":
            outcome = replace(TurnOutcome.of(turn, input.revision), unapplied=kept.unapplied_after(turn))
            outcome.replies.edit(tap.message_id, Message(text="Discarded.", kind="closed"))
            return outcome
        if isinstance(media := kept.messages[0].body, Media):
            outcome = self._answer_media(turn, replace(kept.messages[0], revision=input.revision), media)
        else:
            outcome = self._conversing.answer(turn, input.revision, kept.messages, kept)
        if outcome.replies.messages:  # Otherwise it went stale, and will be run again.
            outcome.replies.edit(tap.message_id, None)
        return outcome

    def _answer_without_model(self, turn: Turn, first: Input) -> TurnOutcome:
        catalog = self._hosting.registry.catalog(turn.authority)
        host = PluginCaller.of(
            self._hosting, turn, first.sent_at, catalog, TodosOnDemand(self._db.begin, turn.person_id)
        )
        drafting = Drafting(turn, TurnOutcome.of(turn, first.revision), catalog, host)
        try:
            match first.body:
                case Tap() as tap:
                    answer_tap(self._db, self._commands, drafting, tap)
                case Call(plugin, action, input):
                    drafting.call(plugin, action, input)
                case SlashCommand() as command:
                    self._commands.answer(drafting, command)
        except InvalidInput:
            return _reply(turn, first, "I can't do that as it was asked. Please tell me in words.")
        except (DatabaseUnavailable, Stale):
            raise
        except Exception as error:
            log.warning("turn_raised", chat=turn.id, error=error)
            return _reply(turn, first, FAILURES["turn_failed"])
        return drafting.outcome

    def _answer_media(self, turn: Turn, input: Input, media: Media) -> TurnOutcome:
        if "model" in turn.paused:
            return wait_for("model", turn, input.revision, Kept([input], input.revision, turn.unapplied))
        return self._media.answer(turn, input, media)

    def _answer_messages(self, turn: Turn) -> TurnOutcome:
        match turn.inputs:
            # The person took it back before we had answered, and can mean nothing else.
            case [_, Input(body=SlashCommand(name="cancel" | "discard")) as command, *_] if not turn.latest_draft_state:
                return _reply(turn, command, "Okay, I dropped that. Nothing was saved.")
        messages = self._conversing.leading_messages(turn)
        return self._conversing.answer(turn, messages[-1].revision, messages)


def _reply(turn: Turn, last: Input, text: str) -> TurnOutcome:
    outcome = TurnOutcome.of(turn, last.revision)
    outcome.say(text)
    return outcome


def _give_up(turn: Turn, input: Input) -> TurnOutcome:
    log.error("turn_given_up", chat=turn.id, revision=input.revision)
    outcome = _reply(turn, input, FAILURES["turn_failed"])
    outcome.unapplied = input.revision
    return outcome
