"""Works out what the person wants from their unanswered messages, the open drafts and what came before."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial

from sayso.todos import Todo as SavedTodo
from sayso_runtime.interpreter import references, replies
from sayso_runtime.interpreter.answers import correct_edit, fill_awaited, is_about
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.corrections import correct, needs_a_draft
from sayso_runtime.interpreter.dates.times import implied_part, part_of_day
from sayso_runtime.interpreter.drafts import AGENDA, REMINDER, as_wish, is_known
from sayso_runtime.interpreter.edits import read_edit
from sayso_runtime.interpreter.exchanges import Exchange, group_exchanges, just_asked
from sayso_runtime.interpreter.listings import read_follow_up, read_listing
from sayso_runtime.interpreter.naming import names
from sayso_runtime.interpreter.sentences import Sentence, read_bare_hour, read_bare_schedule, read_sentence
from sayso_runtime.interpreter.several import read_todos, starts_another
from sayso_runtime.interpreter.small_talk import is_remark, refusal, stock_reply
from sayso_runtime.interpreter.wishes import EditWish, Removed, TodoWish, Wish
from sayso_runtime.interpreter.words import fold, starts_with_errand
from sayso_runtime.model.provider import Discard, OpenDraft, Situation
from sayso_runtime.turns.events import Answered, FixedReply
from sayso_runtime.turns.turn import AWAITING_CHANGES, AWAITING_RETRY

_QUESTIONS = {
    "date": replies.WHICH_DATE,
    "time": replies.WHICH_TIME,
    "repeat": replies.WHICH_REPEAT,
    "description": replies.WHICH_DESCRIPTION,
    "todo": replies.WHICH_TODO,
    AWAITING_CHANGES: replies.WHAT_CHANGE,
    AWAITING_RETRY: replies.HELD_BACK,
}
_QUESTIONS_WITHOUT_DRAFT = replies.WHICH_FIRST, replies.WHICH_REPEATS, replies.WHAT_ABOUT_EXCERPT


def understand(situation: Situation, is_saved: Callable[[str], bool], rung: SavedTodo | None) -> Wish:
    """Return the one wish that the unanswered messages add up to.

    `is_saved` tells whether some words name an open todo. `rung` is the reminder whose ring they may be answering.
    """
    said, earlier, catalog = situation.said, group_exchanges(situation.earlier), situation.catalog
    excerpt = next((message.excerpt for message in reversed(said) if message.excerpt.strip()), "")
    asked_about = references.earlier_excerpt(earlier)
    drafts, rung = _in_play(situation.drafts, earlier), None if excerpt else rung
    part: str | None = None
    wish: Wish | None = None
    for message in said:
        text, now = message.text.strip(), datetime.combine(message.day, message.time)
        if not text or wish in (replies.WHICH_FIRST, replies.ONE_AT_A_TIME):
            continue
        background = Background(now, REMINDER in catalog, part, partial(_named, drafts), is_saved)
        if drafts and earlier and not part and (drafts[0].awaiting == "time" or read_bare_hour(text, background)):
            # After "every evening" or "tonight", 8 is 20:00.
            before = f"{earlier[-1].excerpt}\n{earlier[-1].words}".strip()
            background = replace(background, part_of_day=part_of_day(before) or implied_part(before))
        part, stock = part_of_day(text) or part, stock_reply(text)
        if isinstance(wish, TodoWish | EditWish) and stock == replies.NOTHING_TO_DROP:
            wish = Discard(wish.revises) if wish.revises else stock
        elif stock and isinstance(wish, TodoWish | EditWish | Discard):
            continue
        elif isinstance(wish, TodoWish | EditWish):
            wish = _continue(wish, text, background)
        elif rung and (edit := references.read_about_ring(text, rung, background, has_drafts=bool(drafts))):
            wish = edit
        else:
            if stock:
                wish = _in_context(stock, text, background, _at_hand(drafts, earlier), is_first=wish is None)
            else:
                wish = references.pick_todo(text, earlier, background) or references.read_how_often(
                    text, earlier, background
                )
                wish = wish or _begin(text, background, drafts, has_excerpt=bool(excerpt))
            if (
                isinstance(wish, EditWish)
                and not (wish.reference or wish.revises)
                and (stock or _is_afterthought(text))
            ):
                wish = replace(wish, reference=references.just_approved(earlier, background))
    if wish is None:
        return replies.WHAT_ABOUT_EXCERPT if excerpt else replies.NOT_UNDERSTOOD
    if isinstance(wish, EditWish) and wish.verb == "delete" and (unsaved := _named(drafts, wish.reference)):
        return wish if is_saved(wish.reference or "") else Discard(unsaved[0].name)
    if isinstance(wish, TodoWish) and not wish.revises and (excerpt or asked_about):
        return replace(wish, description=references.describe_with(excerpt or asked_about, wish.description))
    return wish


def _in_play(open_drafts: Sequence[OpenDraft], earlier: Sequence[Exchange]) -> list[OpenDraft]:
    """Return the drafts that a message may be about.

    After a question that left no draft, such as "Which comes first?", a bare date is not for an older one.
    """
    drafts = [draft for draft in open_drafts if is_known(draft)]
    if any(just_asked(question, earlier) for question in _QUESTIONS_WITHOUT_DRAFT):
        return []
    if drafts and not drafts[0].awaiting and just_asked(replies.WHAT_CHANGE, earlier):
        drafts[0] = replace(drafts[0], awaiting=AWAITING_CHANGES)
    return drafts


def _named(drafts: Sequence[OpenDraft], words: str | None) -> list[OpenDraft]:
    """Return the drafts of new todos that have these words. A number is a saved todo's, even beside "buy 3 apples"."""
    if not words or words.isdecimal():
        return []
    return [draft for draft in drafts if draft.plugin != AGENDA and names(words, draft.fields.get("description"))]


def _begin(text: str, background: Background, drafts: Sequence[OpenDraft], *, has_excerpt: bool) -> Wish:
    """Read the first message that says something."""
    sentence, *others = read_todos(text, background)
    latest = drafts[0] if drafts else None
    refused = refusal(sentence)
    saved = _about_saved(text, background)

    if latest:
        named = _named(drafts, saved.reference) if isinstance(saved, EditWish) else []
        target = next(iter(named or [draft for draft in drafts if draft.awaiting == AWAITING_CHANGES]), latest)
        invited = target.awaiting == AWAITING_CHANGES and not refused and not others
        if correction := _correct(as_wish(target), text, background, saved, invited=invited):
            return correction
    if saved:
        return saved
    if others:
        return replies.WHICH_FIRST
    may_answer = latest and not (has_excerpt and (sentence.requested or not latest.awaiting))
    if may_answer and (answered := fill_awaited(drafts[0], text, sentence, background)):
        return answered
    if listing := read_follow_up(text, background.today):
        return listing
    if refused:
        return refused
    if not latest and not sentence.requested and needs_a_draft(text, background):
        change = correct(TodoWish(), text, background, invited=False)
        if isinstance(change, TodoWish):
            return EditWish("change", change=change)
        return replies.HOW_TO_ALTER
    day = sentence.schedule.date
    if is_remark(sentence, looks_ahead=isinstance(day, date) and day > background.today):
        return _still_waiting(drafts) or replies.CHAT
    if sentence.requested or sentence.schedule or _is_errand(sentence):
        return TodoWish(sentence.description, sentence.schedule)
    return _still_waiting(drafts) or replies.NOT_UNDERSTOOD


def _about_saved(text: str, background: Background) -> Wish | None:
    return read_listing(text, background.today) or read_edit(text, background)


def _correct(
    wish: TodoWish | EditWish, text: str, background: Background, saved: Wish | None, *, invited: bool
) -> Wish | None:
    """Apply the text to what is under way, unless `saved`, its other reading, is about something else."""
    if isinstance(wish, EditWish):
        return correct_edit(wish, text, background, saved, invited=invited)
    if saved is None:
        return correct(wish, text, background, invited=invited)
    if not (isinstance(saved, EditWish) and saved.verb == "change" and is_about(saved, wish, background)):
        return None
    if saved.change.schedule.time is Removed.NONE:
        return correct(wish, "no time", background, invited=False)
    if saved.change.schedule.repeat is Removed.NONE:
        return correct(wish, "once", background, invited=False)
    if saved.reference and saved.change.schedule:  # "Move the dentist to Friday", while that is the draft.
        return wish.updated(saved.change.schedule)
    return correct(wish, text, background, invited=False) or wish.updated(
        saved.change.schedule, saved.change.description
    )


def _continue(wish: TodoWish | EditWish, text: str, background: Background) -> Wish:
    """Read a further message of a burst, as the rest of the wish, a correction or another wish."""
    saved = _about_saved(text, background)
    if correction := _correct(wish, text, background, saved, invited=False):
        return correction
    if isinstance(wish, EditWish) or saved:
        return replies.ONE_AT_A_TIME
    if schedule := read_bare_schedule(text, background):
        return wish.updated(schedule)
    sentence, *others = read_todos(text.removeprefix("to "), background)
    if others:
        return replies.WHICH_FIRST
    if not sentence.description or refusal(sentence):
        return wish
    if not wish.description:
        return wish.updated(sentence.schedule, sentence.description)
    joins_on = text.startswith(("and ", "to "))
    if starts_another(wish, sentence) and (sentence.schedule or sentence.requested or not joins_on):
        return replies.WHICH_FIRST
    if is_remark(sentence, looks_ahead=False):
        return wish
    joint = f"{text.split()[0]} " if joins_on else ""
    return wish.updated(sentence.schedule, f"{wish.description} {joint}{sentence.words}")


def _is_afterthought(text: str) -> bool:
    """Return whether the text opens as a correction of what was just done.

    A plain "move it" or "done" may as well be about one of several rings or a digest, which no event shows.
    """
    return bool(re.match(r"(?:no|oops|sorry|wait|actually|make (?:it|that))\b", fold(text)))


def _is_errand(sentence: Sentence) -> bool:
    """Return whether the sentence reads as something to do.

    A text in another script cannot be judged, so it is taken for a todo and the core asks for its date.
    """
    letters = [character for character in sentence.words[:100] if character.isalpha()]
    return starts_with_errand(sentence.words) or sum(letter.isascii() for letter in letters) < len(letters) / 2


def _at_hand(drafts: Sequence[OpenDraft], earlier: Sequence[Exchange]) -> Sequence[OpenDraft]:
    """Return the drafts that a stock phrase such as "cancel that" may mean.

    Once a draft is settled, the phrase is not about one from before it, unless it is a reply to that one.
    """
    latest = next((exchange for exchange in reversed(earlier) if not _is_in_passing(exchange)), None)
    is_settled = latest is not None and latest.draft_state in ("submitted", "abandoned")
    return [draft for draft in drafts if draft.awaiting == AWAITING_CHANGES or not is_settled]


def _is_in_passing(exchange: Exchange) -> bool:
    """Return whether the exchange left the subject as it was, as a look at a list or a thank-you does."""
    first = exchange.results[0].body if exchange.results else None
    return isinstance(first, Answered) or first in (replies.THANKS, replies.NOTED, replies.NOTHING_TO_DROP)


def _in_context(
    stock: FixedReply, text: str, background: Background, drafts: Sequence[OpenDraft], *, is_first: bool
) -> Wish:
    """Return what a stock phrase, such as yes, no or never mind, means beside these drafts."""
    if not drafts:
        if is_first and (saved := _about_saved(text, background)):  # "Delete it", with no draft to drop.
            return saved
        return replies.NOTED if stock in (replies.USE_THE_BUTTON, replies.WHAT_CHANGE) else stock
    wish = as_wish(drafts[0])
    if stock == replies.NOTHING_TO_RETRY:
        return wish
    is_no = stock == replies.WHAT_CHANGE and re.fullmatch(r"(?:no(?:pe)?\W*)+", fold(text))
    if stock == replies.NOTHING_TO_DROP or (is_no and isinstance(wish, EditWish) and wish.verb != "change"):
        return Discard(drafts[0].name)
    if stock == replies.WHAT_CHANGE and drafts[0].awaiting == "repeat":  # "No" to "How often should it repeat?"
        return fill_awaited(drafts[0], "once", read_sentence("", background), background) or stock
    if stock in (replies.USE_THE_BUTTON, replies.NOTED):
        return _still_waiting(drafts) or replies.USE_THE_BUTTON
    return stock


def _still_waiting(drafts: Sequence[OpenDraft]) -> FixedReply | None:
    """Return the reply that asks again for what the latest draft lacks, if it lacks anything."""
    return _QUESTIONS.get(drafts[0].awaiting or "") if drafts else None
