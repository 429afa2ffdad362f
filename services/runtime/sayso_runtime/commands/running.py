"""Runs a command: one of Sayso's own, or one that a plugin's action declares."""

from dataclasses import dataclass

from sayso_runtime.commands.conversations import continue_conversation, show_conversations
from sayso_runtime.commands.digest import show_or_set_digest
from sayso_runtime.commands.help import write_help
from sayso_runtime.commands.inbox import show_inbox
from sayso_runtime.commands.links import Addresses, issue_calendar_link, issue_login_link
from sayso_runtime.commands.listing import read_list_words
from sayso_runtime.commands.plugins import run_plugin_command
from sayso_runtime.commands.timezone import show_or_set_timezone
from sayso_runtime.drafts.closing import cancel, discard_aloud, gist
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.turns.lease import under_lease
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.inputs import SlashCommand
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.chat.menu import find_idle_commands
from sayso_shared.chat.messages import Message
from sayso_shared.chat.sights import COMMAND
from sayso_shared.db.database import Database
from sayso_shared.ids import new_id
from sayso_shared.requests.inbox import read_inbox


@dataclass(frozen=True)
class Commands:
    """The runner of the commands that a person types, such as `/list`."""

    db: Database
    addresses: Addresses
    has_model: bool

    def run(self, drafting: Drafting, command: SlashCommand) -> None:
        turn, outcome, words = drafting.turn, drafting.outcome, command.words.strip()
        match command.name:
            case "start" | "help":
                outcome.show(write_help(drafting.catalog, turn.timezone, has_model=self.has_model), COMMAND)
            case "todo":
                outcome.show("No command needed. Just write the task, like: Call Jane on Friday")
            case "cancel" | "discard":
                _cancel_or_discard(self.db, turn, outcome, command.name)
            case "new":
                outcome.conversation_id = new_id()
                outcome.show("New conversation. /sessions lists the earlier ones.")
            case "sessions":
                show_conversations(self.db, turn, outcome)
            case "continue":
                continue_conversation(self.db, turn, outcome, words)
            case "timezone":
                show_or_set_timezone(self.db, turn, outcome, words)
            case "inbox":
                show_inbox(self.db, turn, outcome, words)
            case "web":
                with under_lease(self.db, turn) as connection:
                    outcome.show(
                        issue_login_link(connection, turn.person_id, self.addresses.web, drafting.catalog, words)
                    )
            case name if name in find_idle_commands(drafting.catalog):
                outcome.show(NOT_ALLOWED)
            case "digest":
                with under_lease(self.db, turn) as connection:
                    outcome.show(show_or_set_digest(connection, turn.person_id, words), COMMAND)
            case "calendar":
                with under_lease(self.db, turn) as connection:
                    outcome.show(issue_calendar_link(connection, turn.person_id, self.addresses.ingress))
            case "list" if words:
                caller = drafting.caller
                drafting.start("agenda", "list", read_list_words(words, caller.person.today, caller.todos))
            case name:
                run_plugin_command(drafting, name, words)


def _cancel_or_discard(db: Database, turn: Turn, outcome: TurnOutcome, verb: str) -> None:
    draft = next((draft for draft in turn.drafts if draft.shown or draft.awaiting or verb == "discard"), None)
    if turn.latest_draft_state == "submitted":
        with db.begin() as connection:
            has_sent = bool(read_inbox(connection, turn.person_id).sent)
        earlier = " An earlier draft still has its own buttons." if draft and draft.shown else ""
        waiting = " But a request that still waits for somebody can be withdrawn in /inbox." if has_sent else ""
        outcome.show(TOO_LATE + waiting + earlier)
    elif draft is None:
        outcome.show(f"There is nothing to {verb}.")
    elif verb == "cancel":
        cancel(outcome, draft)
        outcome.show(Message(text="Canceled. I kept the draft, in case you want to change it.", quote=gist(draft)))
    else:
        discard_aloud(outcome, draft)
