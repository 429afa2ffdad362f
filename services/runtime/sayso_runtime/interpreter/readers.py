"""A reader for each meaning, which makes a wish of a message, or returns None if the words do not bear it out."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from sayso.todos import Todo
from sayso_plugins.agenda.numbers import write_numbers
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.changes import BEFORE_WORDS, CHANGES, Change, read_change, read_move, retimed
from sayso_runtime.interpreter.corrections import changed, without_doubt
from sayso_runtime.interpreter.examples import Meaning, wording
from sayso_runtime.interpreter.items import read_items
from sayso_runtime.interpreter.listings import read_listing
from sayso_runtime.interpreter.naming import list_called, names, pointed_at, read_chosen, take_day, take_list, trim
from sayso_runtime.interpreter.sentences import read_sentence
from sayso_runtime.interpreter.wishes import (
    LISTS,
    REMINDER,
    AddWish,
    Call,
    Discard,
    EditWish,
    Item,
    Schedule,
    Vague,
    Verb,
    Wish,
)
from sayso_runtime.interpreter.words import fold, split_once, starts_with_errand
from sayso_runtime.model.provider import ReplyWithChoices
from sayso_runtime.turns.turn import AWAITING_CHANGES, AWAITING_RETRY
from sayso_shared.chat.replies import Choice
from sayso_shared.people.zones import find_zone

Reader = Callable[[Meaning, str, Background], Wish | None]

_AROUND_NEW_WORDS = re.compile(r"(?i)^(?:make it|it['\u2019]?s|it is) | instead\W*$")
_THIS_ONCE = re.compile(r"(?i),? (?:just |only )?(?:(?:for )?this (?:once|time)|for once)(?: only)?\W*$")
_VERBS: dict[Meaning, Verb] = {
    Meaning.COMPLETE: "complete",
    Meaning.REOPEN: "reopen",
    Meaning.DELETE: "delete",
    Meaning.CLEAR: "delete",
}
_REPLIES = {
    Meaning.THANKS: replies.THANKS,
    Meaning.GREETING: replies.GREETING,
    Meaning.FAREWELL: replies.FAREWELL,
    Meaning.HELP: replies.HELP,
    Meaning.UNDO: replies.HOW_TO_UNDO,
    Meaning.CLOSE_ACCOUNT: replies.HOW_TO_LEAVE,
}
_COMMANDS = {
    Meaning.SET_ZONE: ("timezone", replies.HOW_TO_SET_ZONE),
    Meaning.SET_DIGEST: ("digest", replies.HOW_TO_SET_DIGEST),
    Meaning.GET_CALENDAR: ("calendar", replies.HOW_TO_GET_CALENDAR),
}
_QUESTIONS = {
    "date": replies.WHICH_DATE,
    "time": replies.WHICH_TIME,
    "repeat": replies.WHICH_REPEAT,
    "description": replies.WHICH_DESCRIPTION,
    "todo": replies.WHICH_TODO,
    AWAITING_CHANGES: replies.WHAT_CHANGE,
    AWAITING_RETRY: replies.HELD_BACK,
}


def _add(_: Meaning, text: str, background: Background) -> Wish:
    draft = background.at_hand
    if draft and draft.awaiting == AWAITING_CHANGES and (instead := _instead(Meaning.ADD, text, background)):
        return instead
    new, *others = items = read_items(text, background)
    if isinstance(new.list, str) and (saved := _numbered([item.description or "" for item in items], background)):
        return EditWish("change", _by_number(saved), Item(list=new.list))  # "Put 3 on the work list".
    if isinstance(draft, AddWish) and len(draft.items) > 1 and new.schedule and not others:
        # "Rent on Monday" may be one of the draft's todos.
        named = [index for index, item in enumerate(draft.items) if names(new.description or "", item.description)]
        return changed(draft, lambda item: item.at(new.schedule), named) if named else AddWish((new,))
    return AddWish(tuple(items))


def _ensure(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read a roundabout way to add, such as "Is tea on my shopping list? If not, add it"."""
    rest, name = take_list(text, background)
    if name is None and "add" not in fold(text).split():  # Trimming "make sure I don't nap" would reverse it.
        return _add(meaning, text, background)
    return AddWish(tuple(read_items(words, background, onto=name))) if (words := trim(rest, meaning)) else None


def _also(meaning: Meaning, text: str, background: Background) -> Wish:
    """Read more for the draft at hand, or for the list that was just added to."""
    words = text[text.find(named) :] if (named := trim(text, meaning)) else ""
    draft = background.at_hand
    if isinstance(draft, EditWish) and not starts_with_errand(words):
        return replace(draft, chosen=draft.chosen | {"also": [trim(words, meaning)]})
    added = [] if draft else [todo.list for todo in background.approved() if not todo.done]
    onto = _list_of(draft) if isinstance(draft, AddWish) else next(reversed(added), None)
    items = read_items(re.sub(r"(?i) (?:too|as well)\W*$", "", words), background, onto)
    if not (isinstance(draft, AddWish) and items[0].description):
        return AddWish(tuple(items if onto else read_items(text, background)))
    if onto or len(draft.items) > 1:
        return replace(draft, items=(*draft.items, *items))
    if items[0].schedule or starts_with_errand(words):
        return AddWish(tuple(items))
    rest = re.sub(r"(?i)^.*?\b(?=(?:the |my )?" + re.escape(words) + ")", "", text)
    return changed(draft, lambda item: item | Item(f"{item.description} and {rest}"))


def _list_of(draft: AddWish) -> str | None:
    return name if isinstance(name := draft.items[-1].list, str) else None


def _instead(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read other words for the draft at hand, or other todos for it to be about."""
    words = text if meaning is Meaning.ADD else _AROUND_NEW_WORDS.sub("", without_doubt(text))
    match draft := background.at_hand:
        case EditWish() if not (draft.change.description or read_sentence(words, background).schedule):
            chosen = read_chosen(words, Meaning.INSTEAD, background)
            return replace(draft, chosen=chosen) if chosen else None
        case EditWish() if draft.change.description:
            return replace(draft, change=draft.change | read_items(words, background)[0])
        case AddWish(items=[only]) if words:
            items = tuple(only | item for item in read_items(words, background))
            return replace(draft, items=items) if any(map(str.isalpha, words)) else replies.WHAT_CHANGE
    return None


def _new_list(meaning: Meaning, text: str, background: Background) -> Wish:
    """Read "make a packing list", with any items after a colon or "with"."""
    request, items = split_once(r"(?i):| with ", text)
    rest, name = take_list(request, background, bare=False)
    name = name or trim(rest, meaning) or None
    return AddWish(tuple(read_items(items, background, onto=name)))


def _edit(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read a request to complete, reopen or delete. To delete what is only drafted is to leave it out."""
    verb, chosen, draft = _VERBS[meaning], read_chosen(text, meaning, background), background.at_hand
    if meaning is Meaning.CLEAR and re.search(r"(?i)\b(?:done|finished|completed)\b", text):
        return EditWish(verb, chosen | {"done": True})
    if meaning is Meaning.CLEAR and chosen.keys() == {"in_list"}:
        return Call(LISTS, "propose_empty", {"list": chosen["in_list"]})
    if meaning is Meaning.DELETE and chosen.keys() == {"in_list"} and list_called(trim(text, meaning), background):
        return Call(LISTS, "propose_delete", {"list": chosen["in_list"]})
    if meaning is Meaning.DELETE and _names_one_ring(text, chosen, background):
        return _ring_call(Meaning.SKIP, chosen["todo"], take_day(text, background.today)[1], Schedule(), background)
    if verb == "delete" and chosen.keys() == {"todo"} and (left_out := _leave_out(meaning, text, background)):
        return EditWish(verb, chosen) if background.find(chosen["todo"]) else left_out
    if not chosen and isinstance(draft, EditWish):
        return replace(draft, verb=verb, change=Item())
    return EditWish(verb, chosen or _by_number(background.meant))


def _names_one_ring(text: str, chosen: dict[str, str], background: Background) -> bool:
    """Return whether the text names a repeat and a day, as "tomorrow's gym" does, and so leaves other days alone."""
    saved = background.find(chosen["todo"]) if "todo" in chosen else ()
    return bool(saved and saved[0].repeat and take_day(text, background.today)[1] and not background.find(text))


def _numbered(names: Sequence[str], background: Background) -> list[Todo]:
    """Return the saved todos that the names give by number, or none unless every name does."""
    numbers = {name.removeprefix("#") for name in names}
    if not all(map(str.isdecimal, numbers)):
        return []
    saved = [todo for todo in background.find("") if str(todo.number) in numbers]
    return saved if len(saved) == len(numbers) else []


def _by_number(todos: Sequence[Todo]) -> dict[str, str]:
    return {"todo": write_numbers(todo.number for todo in todos)} if todos else {}


def _leave_out(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read which of a draft's todos go, or which alone stay, and any that take their place."""
    text, *more = re.split(r"(?i),? (?:and |but )?add ", text, maxsplit=1)
    words, keeps = trim(text, meaning), meaning is Meaning.KEEP_ONLY
    for draft in background.drafts:
        if isinstance(draft, EditWish) and draft is background.at_hand and keeps:
            is_saved = words and background.names_todo(re.split(",| and ", words)[0])
            return replace(draft, chosen={"todo": words}) if is_saved else replies.WHICH_TODO
        if isinstance(draft, EditWish) and draft is background.at_hand and meaning is Meaning.LEAVE_OUT and words:
            return replace(draft, chosen=draft.chosen | {"but": [words]})
        if isinstance(draft, AddWish) and (indexes := pointed_at(words, draft.items)):
            kept = tuple(item for index, item in enumerate(draft.items) if (index in indexes) == keeps)
            kept += tuple(new for part in more for new in read_items(part, background, _list_of(draft)))
            return replace(draft, items=kept) if kept else Discard(draft.revises or "")
    return None


def _change(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read a change to the draft that the text names, or to the one at hand, or else to saved todos."""
    named, said = read_change(meaning, text, background)
    words, at_hand = trim(named, meaning), background.at_hand
    field = re.search(r"\b(?:date|day|(time))\b", fold(text))
    if not (said or field or meaning is Meaning.MOVE):
        return replies.WHAT_CHANGE if at_hand else None
    unclear = Schedule(time=Vague.TIME) if field and field[1] else Schedule(Vague.DATE)
    change = said or (lambda item: item.at(unclear))
    chosen, new = read_chosen(named, meaning, background), change(Item())
    for draft in background.drafts:
        if isinstance(draft, AddWish) and (
            indexes := pointed_at(words, draft.items) or pointed_at(chosen.get("todo", ""), draft.items)
        ):
            return changed(draft, change, indexes)
    if meaning is Meaning.MOVE and _names_one_ring(named, chosen, background) and not new.schedule.repeat:
        return _one_ring(Meaning.MOVE_RING, text, background)
    if meaning is Meaning.RENAME and chosen.keys() == {"in_list"}:
        return _list_job(Meaning.RENAME_LIST, text, background)
    if "todo" in chosen and not background.names_todo(chosen["todo"]):
        if meaning is Meaning.CORRECT:
            is_meant = background.picked or background.likeliest(text)[0] is meaning
            has_subject = at_hand or text != without_doubt(text) or (is_meant and background.approved())
            is_about_draft = at_hand and (background.picked or (is_meant and "it" in fold(named).split()))
            if not has_subject or (starts_with_errand(words) and not is_about_draft):
                return None
            chosen = {}
        elif not said or new.description == "":
            return None
        elif at_hand and meaning not in (Meaning.MOVE, Meaning.RENAME) and f"the {words}" not in named:
            chosen = {}  # "No date needed".
    if at_hand and chosen.keys() <= {"everything"} and (not chosen or isinstance(at_hand, AddWish)):
        return changed(at_hand, change)
    # Long after an approval, a plain "move it" may as well be about a ring or a digest.
    chosen = chosen or _by_number(background.meant or (() if meaning is Meaning.MOVE else background.approved()))
    return None if meaning is Meaning.NOTE and not chosen else _change_saved(chosen, change, background)


def _change_saved(chosen: dict[str, str], change: Change, background: Background) -> EditWish:
    """Return the change to saved todos. "An hour later" and "at 6" count from the todo's own time, if there is one."""
    words, new = chosen.get("todo", ""), change(Item())
    saved = _numbered([words], background) or (
        background.find(words) if words[:1].isalpha() and len(chosen) == 1 else []
    )
    if len(saved) != 1 or not new.schedule or saved[0].later_times:
        return EditWish("change", chosen, new)
    todo = saved[0].seen_from(background.timezone)
    day = todo.due if todo.due and todo.due >= background.today and not todo.repeat else None
    after = change(Item(schedule=Schedule(day, todo.time))).schedule
    known = Schedule(after.date if after.date != day else None, after.time if new.schedule.time else None)
    return EditWish("change", chosen, new.at(known))


def _one_ring(meaning: Meaning, text: str, background: Background) -> Wish | None:
    """Read a request to skip or move one ring. With no todo named, it is the one that rang, or the only repeat."""
    text = _THIS_ONCE.sub("", text)
    rest, own_day = take_day(text, background.today)
    change: Change | None = None
    text, own_day = (rest, own_day) if fold(rest).count("'s") < fold(text).count("'s") else (text, None)  # "Monday's".
    if meaning is Meaning.MOVE_RING:
        snoozed = re.fullmatch(r"(?i)(.*\bsnooze .+) (?:for|by) (.+)", text)
        named, how_long = snoozed.groups() if snoozed else ("", text)
        delay = retimed(Item(), f"in {trim(f' {how_long}'.replace(' an ', ' 1 '), meaning)}", background)
        text, change = (named, lambda _: delay) if delay else read_move(text, background)
    rest, day = (text, own_day) if own_day else take_day(text, background.today)
    words = trim(re.sub(r"(?i)\b(?:this|next) (?:week|month)\b", "", rest), meaning, Meaning.MOVE)
    if meaning is Meaning.SKIP and not background.find(words) and (left_out := _leave_out(meaning, text, background)):
        return left_out
    schedule = change(Item()).schedule if change else Schedule()
    if change and schedule.time and len(saved := background.find(words)) == 1:  # "At 6:30" is near its own time.
        usual = Item(schedule=Schedule(time=saved[0].seen_from(background.timezone).time))
        schedule = replace(schedule, time=change(usual).schedule.time)
    if schedule:
        return put_off_ring(schedule, background, words, day)
    return _ring_call(meaning, words, day, schedule, background)


def put_off_ring(to: Schedule, background: Background, words: str = "", day: datetime.date | None = None) -> Wish:
    """Return the wish to put off the todos that the words name, or that are meant. Of a repeat, only one ring moves."""
    saved = background.find(words) if words else background.meant
    if saved and (not any(todo.repeat for todo in saved) or (len(saved) > 1 and not words)):
        return EditWish("change", {"todo": words} if words else _by_number(background.meant), Item(schedule=to))
    return _ring_call(Meaning.MOVE_RING, words, day, to, background)


def _ring_call(meaning: Meaning, words: str, day: datetime.date | None, to: Schedule, background: Background) -> Call:
    repeats = [] if words else [todo for todo in background.find("") if todo.repeat]
    todo = words or _by_number(background.meant).get("todo") or (f"#{repeats[0].number}" if len(repeats) == 1 else None)
    return Call(REMINDER, f"propose_{meaning}", {"todo": todo, "date": day, "to_date": to.date, "to_time": to.time})


def _list_job(meaning: Meaning, text: str, background: Background) -> Wish | None:
    if meaning is Meaning.SHOW_LISTS:
        return Call(LISTS, "show", {})
    named, new_name = split_once(BEFORE_WORDS, text) if meaning is Meaning.RENAME_LIST else (text, "")
    rest, name = take_list(named, background)
    if meaning is Meaning.DELETE_LIST and name == "" and re.search(r"(?i)to.?do|task|reminder", text):
        return EditWish("delete", {"everything": True})
    if name and re.search(" (?:on|from|off) ", named.partition(name)[0]):
        return None  # The words are about something on the list.
    if not (name or "list" in fold(named) or list_called(trim(rest, meaning), background)):
        return None
    fields = {"list": name or trim(rest, meaning), "name": new_name.strip('."')}
    action = "propose_rename" if meaning is Meaning.RENAME_LIST else "propose_delete"
    return Call(LISTS, action, {field: value for field, value in fields.items() if value})


def _about_draft(meaning: Meaning, text: str, background: Background) -> Wish:
    """Read a yes, a no, a "never mind" and the like."""
    if not (draft := background.at_hand):
        if meaning is Meaning.DROP and background.meant and not trim(text, Meaning.DELETE):  # Not "never mind".
            return EditWish("delete", _by_number(background.meant))
        nothing = {Meaning.DROP: replies.NOTHING_TO_DROP, Meaning.RETRY: replies.NOTHING_TO_RETRY}
        return nothing.get(meaning, replies.NOTED)
    if meaning is Meaning.RETRY:
        return draft
    if meaning is Meaning.DROP or (meaning is Meaning.NO and isinstance(draft, EditWish) and draft.verb != "change"):
        return Discard(draft.revises or "")
    if meaning is Meaning.NO:
        is_answer = draft.awaited == "repeat"  # To "How often should it repeat?"
        return (_change(Meaning.NO_REPEAT, "", background) if is_answer else None) or replies.WHAT_CHANGE
    return _QUESTIONS.get(draft.awaited, replies.USE_THE_BUTTON)


def _command(meaning: Meaning, text: str, background: Background) -> Wish:
    """Read a command's job. A command has no preview, so its button shows exactly what would run."""
    (name, how_to), words = _COMMANDS[meaning], None
    if meaning is Meaning.SET_ZONE:
        words = find_zone(place) if (place := trim(text, meaning)) else None
    elif meaning is Meaning.SET_DIGEST:
        morning = replace(background, part_of_day="morning")
        hour = read_sentence(re.sub(r"(?i) to (?=[0-9])", " at ", text), morning).schedule.time
        is_off = re.search(r"(?i)\b(?:off|stop|no more)\b", text)
        words = f"{hour:%H:%M}" if isinstance(hour, datetime.time) else "off" if is_off else None
    if not words:
        return how_to
    button = Choice(f"/{name} {words}", "command", [name, words])
    return ReplyWithChoices(how_to.name, f"Tap the button, or send /{name} {words}", choices=[button])


def _other(_: Meaning, text: str, background: Background) -> Wish:
    """Read what is none of Sayso's business. A question that is still open is put again."""
    awaited = background.at_hand.awaited if background.at_hand else ""
    is_remark = not wording(Meaning.OTHER).isdisjoint(fold(text).split())
    return _QUESTIONS.get(awaited, replies.CHAT if is_remark else replies.NOT_UNDERSTOOD)


READERS: dict[Meaning, Reader] = {
    Meaning.ADD: _add,
    Meaning.ENSURE: _ensure,
    Meaning.NEW_LIST: _new_list,
    Meaning.ALSO: _also,
    Meaning.INSTEAD: _instead,
    Meaning.LEAVE_OUT: _leave_out,
    Meaning.KEEP_ONLY: _leave_out,
    Meaning.OTHER: _other,
    **dict.fromkeys((Meaning.SHOW, Meaning.SEARCH, Meaning.SHOW_FINISHED), read_listing),
    **dict.fromkeys(_VERBS, _edit),
    **dict.fromkeys(CHANGES, _change),
    **dict.fromkeys((Meaning.SKIP, Meaning.MOVE_RING), _one_ring),
    **dict.fromkeys((Meaning.SHOW_LISTS, Meaning.RENAME_LIST, Meaning.DELETE_LIST), _list_job),
    **dict.fromkeys((Meaning.YES, Meaning.NO, Meaning.OKAY, Meaning.DROP, Meaning.RETRY), _about_draft),
    **dict.fromkeys(_COMMANDS, _command),
    **dict.fromkeys(_REPLIES, lambda meaning, *_: _REPLIES[meaning]),
}
