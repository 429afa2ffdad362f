"""Answers commands. None of them calls the model."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from shared.sign_in import issue_login
from sqlalchemy import update

from services.runtime.drafting import Drafting, gist
from services.runtime.lookups import list_conversations, under_lease
from services.runtime.zones import find_zone, suggest_zones
from shared.database import Database
from shared.ids import new_id
from shared.inputs import Command
from shared.intake import TOO_LATE
from shared.menu import MENU
from shared.messages import Choice, Message, shorten
from shared.registry import Registry
from shared.tables import people

INTERPRETER = "No model is set up, so the built-in interpreter reads your messages: plain English, kept on this server."


@dataclass(frozen=True)
class Commands:
    db: Database
    registry: Registry
    web_address: str
    has_model: bool

    def answer(self, drafting: Drafting, command: Command) -> None:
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
                    link = f"{self.web_address}/login/{issue_login(connection, drafting.turn.person_id)}"
                drafting.outcome.say(f"This link opens the web chat as you. It works once, for ten minutes:\n{link}")
            case _:
                drafting.outcome.say("I don't know that command. /help lists the ones I do.")

    def _help(self, drafting: Drafting) -> None:
        catalog = self.registry.catalog(drafting.turn.authority)
        manifests = [next(iter(contracts.values())).plugin.manifest for contracts in catalog.values()]
        examples = "\n".join(f"• {example}" for manifest in manifests for example in manifest.examples)
        parts = [
            "Tell me what you want. I show an exact preview, and act only when you tap its button.",
            f"Try:\n{examples}" if examples else "You have no permissions here yet. An admin can give you some.",
            "\n".join(f"/{name}: {purpose}" for name, purpose in MENU.items()),
            f"Your time zone is {drafting.turn.timezone}.",
        ]
        drafting.outcome.say(Message("Sayso", "\n\n".join(parts), note="" if self.has_model else INTERPRETER))

    def _withdraw(self, drafting: Drafting, verb: str) -> None:
        turn, outcome = drafting.turn, drafting.outcome
        draft = next((draft for draft in turn.drafts if draft.shown or draft.awaiting or verb == "discard"), None)
        latest = next((event.draft_state for event in reversed(turn.events) if event.draft_id), None)
        if draft is None:
            outcome.say(TOO_LATE if latest == "submitted" else f"There is nothing to {verb}.")
        elif verb == "cancel":
            drafting.cancel(draft)
            outcome.say(Message(text="Canceled. I kept the draft, in case you want to change it.", quote=gist(draft)))
        else:
            drafting.discard(draft)
            outcome.say(Message(text="Draft discarded.", quote=gist(draft)))

    def _sessions(self, drafting: Drafting) -> None:
        turn = drafting.turn
        fields, choices = [], []
        for number, found in enumerate(list_conversations(self.db, turn), 1):
            is_current = found.id == turn.conversation_id
            label = f"{number}. {turn.day_of(found.last_at)}{' (current)' if is_current else ''}"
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
            choices = [Choice(name, "command", ["timezone", name]) for name in suggest_zones(words)]
            if choices:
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
