"""Runs a command: one of Sayso's own, or one that a plugin's action declares."""

import contextlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from sayso.manifest import ActionManifest
from sayso_runtime.commands.conversations import continue_conversation, show_conversations
from sayso_runtime.commands.help import write_help
from sayso_runtime.commands.inbox import show_inbox
from sayso_runtime.commands.listing import read_list_words
from sayso_runtime.commands.timezone import show_or_set_timezone
from sayso_runtime.commands.todos import issue_calendar_link, show_or_set_digest
from sayso_runtime.drafts.closing import cancel, discard_aloud, gist
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.turns.lease import under_lease
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.inputs import SlashCommand
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.chat.menu import MENU, find_idle_commands
from sayso_shared.chat.messages import Message
from sayso_shared.chat.sights import COMMAND
from sayso_shared.db.database import Database
from sayso_shared.ids import new_id
from sayso_shared.people.sign_in import issue_login
from sayso_shared.requests.inbox import read_inbox

UNKNOWN = "I don't know that command. Say it in words, like “delete 3”, or see /help."


class Addresses(NamedTuple):
    """The public addresses of the two HTTP services, for links."""

    web: str
    ingress: str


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
                self._show_login(drafting, words)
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
                _run_plugin_command(drafting, name, words)

    def _show_login(self, drafting: Drafting, plugin: str) -> None:
        """Show a sign-in link, which leads to the person's account if they named a plugin that has accounts."""
        with under_lease(self.db, drafting.turn) as connection:
            link = f"{self.addresses.web}/login/{issue_login(connection, drafting.turn.person_id)}"
        page = "the web chat"
        if any(contract.plugin.manifest.account_schema for contract in drafting.catalog.get(plugin, {}).values()):
            page, link = "your account's page", f"{link}?account={plugin}"
        text = f"This link opens {page} as you. It works once, for ten minutes:\n{link}"
        drafting.outcome.show(Message(text=text, link=link))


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


def _run_plugin_command(drafting: Drafting, name: str, words: str) -> None:
    for plugin, contracts in drafting.catalog.items():
        for action in (contract.action for contract in contracts.values()):
            if action.command == name:
                _start_command(drafting, plugin, action, words)
                return
    every_contract = drafting.caller.hosting.registry.contracts.values()
    exists = name in MENU or any(contract.action.command == name for contract in every_contract)
    drafting.outcome.show(NOT_ALLOWED if exists else UNKNOWN)


def _start_command(drafting: Drafting, plugin: str, action: ActionManifest, words: str) -> None:
    """Start the action with the words in its first field, or name the values that this field is limited to."""
    fields = _as_first_field(action.schema, words)
    for name, value in fields.items():
        if (allowed := action.schema["properties"][name].get("enum")) and value not in allowed:
            drafting.outcome.show(f"After /{action.command}, write one of these: {', '.join(map(str, allowed))}.")
            return
    drafting.start(plugin, action.name, fields)


def _as_first_field(schema: dict[str, Any], words: str) -> dict[str, Any]:
    """Return input that has a command's words in the action's first field, as a number if that field takes one."""
    if not (words and schema["properties"]):
        return {}
    name, field = next(iter(schema["properties"].items()))
    if {each.get("type") for each in field.get("anyOf", [field])} - {"null"} <= {"integer", "number"}:
        with contextlib.suppress(orjson.JSONDecodeError):
            return {name: orjson.loads(words)}
    return {name: words}
