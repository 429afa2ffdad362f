"""Answers commands. None of them calls the model."""

import contextlib
from dataclasses import dataclass
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from sqlalchemy import update

from sayso.text import shorten
from sayso_runtime.commands.listing import read_list_words
from sayso_runtime.commands.todos import answer_calendar, answer_digest
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting, gist
from sayso_runtime.turns.lookups import list_conversations, under_lease
from sayso_shared.chat.inputs import SlashCommand
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.chat.menu import MENU, examples_of
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database
from sayso_shared.db.tables import people
from sayso_shared.ids import new_id
from sayso_shared.people.sign_in import issue_login
from sayso_shared.people.zones import find_zone, list_meanings, suggest_zones

UNKNOWN = "I don't know that command. Say it in words, like “delete 3”, or see /help."
INTERPRETER = "No model is set up, so the built-in interpreter reads your messages: plain English, kept on this server."


class Addresses(NamedTuple):
    web: str
    ingress: str


@dataclass(frozen=True)
class Commands:
    db: Database
    addresses: Addresses
    has_model: bool

    def answer(self, drafting: Drafting, command: SlashCommand) -> None:
        match command.name:
            case "start" | "help":
                self._help(drafting)
            case "todo":
                drafting.outcome.say("No command needed. Just write the task, like: Call Jane on Friday")
            case "cancel" | "discard":
                self._withdraw(drafting, command.name)
            case "new":
                drafting.outcome.conversation_id = new_id()
                drafting.outcome.say("New conversation. /sessions lists the earlier ones.")
            case "sessions":
                self._sessions(drafting)
            case "continue":
                self._continue(drafting, command.words.strip())
            case "timezone":
                self._timezone(drafting, command.words.strip())
            case "web":
                with under_lease(self.db, drafting.turn) as connection:
                    link = f"{self.addresses.web}/login/{issue_login(connection, drafting.turn.person_id)}"
                text = f"This link opens the web chat as you. It works once, for ten minutes:\n{link}"
                drafting.outcome.say(Message(text=text, link=link))
            case "digest" | "calendar" if not self._may_read_todos(drafting):
                drafting.outcome.say(NOT_ALLOWED)
            case "digest":
                with under_lease(self.db, drafting.turn) as connection:
                    drafting.outcome.say(answer_digest(connection, drafting.turn.person_id, command.words.strip()))
            case "calendar":
                with under_lease(self.db, drafting.turn) as connection:
                    drafting.outcome.say(answer_calendar(connection, drafting.turn.person_id, self.addresses.ingress))
            case "list" if words := command.words.strip():
                drafting.call("agenda", "list", read_list_words(words, drafting.host.person.today, drafting.host.todos))
            case _:
                self._of_plugin(drafting, command)

    @staticmethod
    def _may_read_todos(drafting: Drafting) -> bool:
        return any(c.action.permission == "todo:read:self" for each in drafting.catalog.values() for c in each.values())

    @staticmethod
    def _of_plugin(drafting: Drafting, command: SlashCommand) -> None:
        for plugin, contracts in drafting.catalog.items():
            for action in (each.action for each in contracts.values() if each.action.command == command.name):
                return drafting.call(plugin, action.name, _first_field(action.schema, command.words.strip()))
        everybodys = drafting.host.hosting.registry.contracts.values()
        known = command.name in MENU or any(each.action.command == command.name for each in everybodys)
        return drafting.outcome.say(NOT_ALLOWED if known else UNKNOWN)

    def _help(self, drafting: Drafting) -> None:
        manifests = [next(iter(contracts.values())).plugin.manifest for contracts in drafting.catalog.values()]
        examples = "\n".join(f"• {each}" for one in manifests for each in examples_of(one, has_model=self.has_model))
        actions = (contract.action for contracts in drafting.catalog.values() for contract in contracts.values())
        commands = {name: purpose for name, purpose in MENU.items() if name != "help"}
        for action in actions:
            if action.command and action.command not in MENU:
                commands.setdefault(action.command, shorten(action.description.partition("\n")[0], 80))
        parts = [
            "Tell me what you want. I show an exact preview, and act only when you tap its button.",
            f"Try:\n{examples}" if examples else "You have no permissions here yet. An admin can give you some.",
            "\n".join(f"/{name}: {purpose}" for name, purpose in commands.items()),
            f"Your time zone is {drafting.turn.timezone}.",
        ]
        drafting.outcome.say(Message("Sayso", "\n\n".join(parts), note="" if self.has_model else INTERPRETER))

    def _withdraw(self, drafting: Drafting, verb: str) -> None:
        turn, outcome = drafting.turn, drafting.outcome
        draft = next((draft for draft in turn.drafts if draft.shown or draft.awaiting or verb == "discard"), None)
        if turn.latest_draft_state == "submitted":
            outcome.say(TOO_LATE + (" An earlier draft still has its own buttons." if draft and draft.shown else ""))
        elif draft is None:
            outcome.say(f"There is nothing to {verb}.")
        elif verb == "cancel":
            drafting.cancel(draft)
            outcome.say(Message(text="Canceled. I kept the draft, in case you want to change it.", quote=gist(draft)))
        else:
            drafting.discard_aloud(draft)

    def _sessions(self, drafting: Drafting) -> None:
        turn = drafting.turn
        fields, choices = [], []
        for number, found in enumerate(list_conversations(self.db, turn), 1):
            is_current = found.id == turn.conversation_id
            label = f"{number}. {turn.local(found.last_at).date()}{' (current)' if is_current else ''}"
            fields.append((label, shorten(found.opening, 60) or "(forwarded text)"))
            if not is_current:
                choices.append(Choice(f"Continue {number}", "command", ["continue", str(found.id)]))
        if choices:
            drafting.outcome.offer(Message("Conversations", fields=fields), choices)
        else:
            drafting.outcome.say("This is your only conversation. /new starts another.")

    def _continue(self, drafting: Drafting, which: str) -> None:
        """`which` is a number from the list, an id from one of its buttons, or nothing for the latest other one."""
        turn = drafting.turn
        for number, found in enumerate(list_conversations(self.db, turn), 1):
            if which in (str(number), str(found.id)) or (not which and found.id != turn.conversation_id):
                drafting.outcome.conversation_id = found.id
                return drafting.outcome.say(
                    Message(text="Back in this conversation:", quote=shorten(found.opening, 60))
                )
        return drafting.outcome.say("I found no such conversation. /sessions lists them.")

    def _timezone(self, drafting: Drafting, words: str) -> None:
        turn, outcome = drafting.turn, drafting.outcome
        zone = find_zone(words) if words else turn.timezone
        if zone is None:
            meanings = list_meanings(words)
            choices = [Choice(name, "command", ["timezone", name]) for name in meanings or suggest_zones(words)]
            if meanings:
                outcome.offer(Message(text="That can mean more than one time zone. Which is yours?"), choices)
            elif choices:
                outcome.offer(Message(text="I don't know that place. Did you mean one of these?"), choices)
            else:
                outcome.say("I don't know that place. Try a big city in your zone, like: /timezone Tokyo")
            return
        local = f"{zone}, where it is {turn.now.astimezone(ZoneInfo(zone)):%H:%M on %A}"
        if not words:
            outcome.say(f"Your time zone is {local}. To change it, name a city, like: /timezone Tokyo")
            return
        with under_lease(self.db, turn) as connection:
            connection.execute(update(people).where(people.c.id == turn.person_id).values(timezone=zone))
        outcome.say(f"Your time zone is now {local}.")


def _first_field(schema: dict[str, Any], words: str) -> dict[str, Any]:
    """A command's words, as a number if its first field takes one."""
    if not (words and schema["properties"]):
        return {}
    name, field = next(iter(schema["properties"].items()))
    if {each.get("type") for each in field.get("anyOf", [field])} - {"null"} <= {"integer", "number"}:
        with contextlib.suppress(orjson.JSONDecodeError):
            return {name: orjson.loads(words)}
    return {name: words}
