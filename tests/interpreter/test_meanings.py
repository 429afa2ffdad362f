"""What a message means is decided by the example sentences."""

import pytest

from benchmarks.requests import operation
from sayso import Todo
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.deciding import read_message
from sayso_runtime.interpreter.encoder import Encoder
from sayso_runtime.interpreter.encoder_files import find_files
from sayso_runtime.interpreter.examples import Meaning, example_sentences
from sayso_runtime.interpreter.meanings import Meanings
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import Said
from tests.interpreter.turns import EARLIER, FRIDAY, NOW, TODAY, TOMORROW, act, draft, meanings, preview, turn

JANE = draft(description="Call Jane", date=TOMORROW)
RENT = Todo("Pay rent", TODAY, "UTC", number=4)


def test_every_meaning_is_ranked_with_a_score():
    scores = meanings().rank("Could you tell me what is due on Friday?")
    assert set(scores) == set(Meaning)
    assert next(iter(scores)) is Meaning.SHOW
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


def test_a_misreading_is_mended_by_one_more_example():
    encoder, examples = Encoder(find_files(None)), [("tell me a joke", "chat"), ("delete the milk", "delete")]
    text = "make the joke go poof"
    assert next(iter(Meanings(encoder, examples).rank(text))) == "chat"
    assert next(iter(Meanings(encoder, [*examples, ("make it go poof", "delete")]).rank(text))) == "delete"


def test_no_placeholder_is_left_unfilled():
    assert [sentence for sentence, _ in example_sentences() if "{" in sentence or not sentence.strip()] == []


@pytest.mark.parametrize(
    "text",
    [
        "no, I need it by Friday",
        "wrong day, Friday",
        "whoops, Friday",
        "I'd rather do it Friday",
        "let's say Friday",
        "ugh, Friday is better",
        "hang on, it's on Friday",
        "could it be Friday?",
        "I can't tomorrow, do Friday",
        "change of plan: Friday",
        "leave it till Friday",
        "oh wait she's away, Friday",
        "should've said Friday",
    ],
)
def test_a_correction_in_any_wording_makes_no_second_todo(text):
    assert act(text, drafts=[JANE]) == ("todo.propose_create", {"date": FRIDAY, "revises": "d1"})


def test_a_correction_may_open_like_an_errand_or_give_a_reason():
    assert act("call Work Office instead", drafts=[JANE])[1] == {"description": "Call Work Office", "revises": "d1"}
    assert act("never mind, Sam already did", drafts=[JANE]) == "dropped d1"
    assert act("add to the slides that Al is out", saved=["Print slides"])[1] == {"todo": "slides", "note": "Al is out"}


@pytest.mark.parametrize(
    ("text", "first", "second", "labels"),
    [
        ("3 off", "complete", "delete", ["Complete a todo", "Delete a todo"]),
        ("3 urgent", "important", "not_important", ["Mark as important", "Mark as not important"]),
        ("my calendar", "show", "get_calendar", ["Show my todos", "Get a calendar feed"]),
        ("my calendar", "show", "other", ["Show my todos", "Something else"]),
        ("cheers", "thanks", "farewell", []),
        ("milk", "add", "important", []),  # No saved todo could be marked.
    ],
)
def test_two_close_meanings_are_offered_if_their_outcomes_differ(text, first, second, labels):
    def read(lead):
        scores = {Meaning(first): 0.5 + lead, Meaning(second): 0.5}
        scores |= {meaning: 0 for meaning in Meaning if meaning not in scores}
        background = Background(EARLIER.replace(tzinfo=None), rank=lambda _: scores, may_ask=True)
        return [choice.label for choice in getattr(read_message(text, background), "choices", ())]

    assert (read(lead=0.01), read(lead=0.2)) == (labels, [])


def test_a_tap_after_an_approval_leaves_an_older_draft_alone():
    earlier = ["pay rent tomorrow", preview("submitted"), "no wait, Friday", replies.WHICH_MEANING]
    tapped = Said("no wait, Friday", TODAY, time=NOW, meaning="correct")
    assert turn(tapped, drafts=[JANE], earlier=earlier, approved=[RENT]) == {"todo": "#4", "date": FRIDAY}


def test_only_the_account_here_is_no_todo():
    assert act("delete my account") == replies.HOW_TO_LEAVE.text
    assert turn("delete my Spotify account tomorrow") == {"description": "Delete my Spotify account", "date": TOMORROW}


def test_a_moved_ring_keeps_its_day():
    gym = Todo("Gym", TODAY, "UTC", repeat="FREQ=DAILY")
    moved = {"todo": "gym", "date": TOMORROW, "to_time": "09:00"}
    assert act("do tomorrow's gym at 9 instead", saved=[gym]) == ("reminder.propose_move_ring", moved)


def test_a_correction_after_an_approval_leaves_an_older_draft_alone():
    earlier = ["pay rent tomorrow", preview("submitted")]
    change = ("agenda.propose_change", {"todo": "#4", "date": FRIDAY})
    assert act("no wait, Friday", drafts=[JANE], earlier=earlier, approved=[RENT]) == change


@pytest.mark.parametrize(
    "text", ["is tea on my shopping list? if not, add it", "we are low on tea, please add that to the shopping list"]
)
def test_a_roundabout_request_adds_only_its_item(text):
    assert act(text) == act("add tea to my shopping list")


def test_without_the_encoder_a_plain_request_and_its_answer_still_work():
    assert act("Remind me to call Jane", loaded=False) == ("todo.propose_create", {"description": "Call Jane"})
    assert act("Friday", drafts=[JANE], loaded=False) == ("todo.propose_create", {"date": FRIDAY, "revises": "d1"})
    for text in ("delete 3", "what's due?", "I want to see my list"):
        assert act(text, loaded=False) == replies.NOT_READY.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("buy milk", "create"), ("find dentist", "read"), ("3 is done", "update"), ("delete 3", "delete"), ("hi", None)],
)
def test_the_benchmark_tells_the_operations_apart(text, expected):
    assert operation(Interpreter(meanings()), text) == expected
