"""Which draft, saved todo or ring a message is about."""

from dataclasses import replace
from datetime import time

import pytest

from sayso import Todo
from sayso_runtime.interpreter import replies
from tests.interpreter.turns import FRIDAY, TODAY, TOMORROW, act, draft, preview

CREATE, REMIND = "todo.propose_create", "reminder.propose_create"
CHANGE, COMPLETE, DELETE = "agenda.propose_change", "agenda.propose_complete", "agenda.propose_delete"
CAKE = draft(name="d2", description="Order cake", date=FRIDAY)
VET = draft(description="See the vet", date=TOMORROW)
SAVED = ["Book the dentist", "Soccer practice", "Cancel the gym", "Buy a hat for the party"]
RUNG = Todo("Call the bank", TODAY, "UTC", time(9), number=7, rang_on=TODAY)


@pytest.mark.parametrize(
    ("burst", "name"),
    [
        (["never mind"], "d2"),
        (["wait no, cancel that", "thanks"], "d2"),
        (["make it Monday", "forget it"], "d2"),
        (["cancel the vet one"], "d1"),
    ],
)
def test_words_drop_the_draft_that_they_mean(burst, name):
    assert act(*burst, drafts=[CAKE, VET]) == f"dropped {name}"


@pytest.mark.parametrize("fate", ["submitted", "abandoned"])
def test_never_mind_does_not_reach_past_a_settled_draft(fate):
    earlier = ["buy milk today", preview(fate), "thanks", replies.THANKS]
    assert act("never mind", drafts=[VET], earlier=earlier) == replies.NOTHING_TO_DROP.text


def test_taking_back_a_request_in_the_same_burst_leaves_the_drafts_alone():
    assert act("buy milk today", "never mind", drafts=[VET]) == replies.NOTHING_TO_DROP.text


def test_a_yes_to_a_request_that_was_held_back_points_to_its_button():
    assert act("yes", drafts=[replace(VET, awaiting="another try")]) == replies.HELD_BACK.text


def test_no_drops_a_deletion_and_asks_what_is_wrong_with_anything_else():
    assert act("no", drafts=[draft(of=DELETE, todo="#3")]) == "dropped d1"
    assert act("no", drafts=[VET]) == replies.WHAT_CHANGE.text


def test_a_doubtful_verb_means_a_saved_todo_only_if_one_matches():
    text = "make soccer every Friday"
    assert act(text, saved=SAVED) == (CHANGE, {"todo": "soccer", "repeat": "FREQ=WEEKLY;BYDAY=FR"})
    assert act(text)[0] == "lists.propose_add"


@pytest.mark.parametrize(
    ("text", "action", "todo"),
    [
        ("cancel the dentist", DELETE, "dentist"),
        ("cancel the dentist tomorrow", DELETE, "dentist"),
        ("soccer is cancelled", DELETE, "soccer"),
        ("done dentist", COMPLETE, "dentist"),
        ("soccer -> Friday", CHANGE, "soccer"),
        ("soccer is on Friday now", CHANGE, "soccer"),
        ("change the dentist for Friday", CHANGE, "dentist"),
    ],
)
def test_a_loose_wording_finds_a_saved_todo(text, action, todo):
    assert act(text, saved=SAVED)[0] == action
    assert act(text, saved=SAVED)[1]["todo"] == todo


@pytest.mark.parametrize(
    "text",
    [
        "remind me to cancel the dentist",
        "cancel the gym",
        "remove the dent",
        "the party is on Friday",
    ],
)
def test_an_errand_stays_one_beside_a_similar_todo(text):
    assert act(text, saved=SAVED)[0] == CREATE


@pytest.mark.parametrize("text", ["move the vet to Friday", "no the vet one is on Friday"])
def test_a_correction_goes_to_the_draft_that_it_names(text):
    assert act(text, drafts=[CAKE, VET]) == (CREATE, {"date": FRIDAY, "revises": "d1"})


@pytest.mark.parametrize(
    ("text", "action", "fields"),
    [
        ("done", COMPLETE, {}),
        ("delete it", "agenda.propose_delete", {}),
        ("tomorrow", CHANGE, {"date": TOMORROW}),
        ("snooze 1 hour", CHANGE, {"date": str(TODAY), "time": "11:00"}),
        ("remind me again in 10 minutes", CHANGE, {"date": str(TODAY), "time": "10:10"}),
    ],
)
def test_words_that_name_no_todo_mean_the_one_that_rang(text, action, fields):
    assert act(text, rung=RUNG) == (action, {"todo": "#7"} | fields)


def test_a_named_todo_is_snoozed_from_now():
    fields = {"todo": "bank", "date": str(TODAY), "time": "11:00"}
    assert act("snooze the bank for an hour", saved=[RUNG]) == (CHANGE, fields)
    assert act("snooze 7 for an hour")[1] == {"todo": "7", "to_date": str(TODAY), "to_time": "11:00"}


def test_a_shortened_is_does_not_stay_in_a_name():
    assert act("the meeting's now at 4", saved=["Team meeting"]) == (CHANGE, {"todo": "meeting", "time": "16:00"})


def test_never_mind_after_a_ring_deletes_nothing():
    assert "left everything as it was" in act("never mind", rung=RUNG)


def test_a_question_after_a_ring_is_still_a_question():
    assert act("what is due this week?", rung=RUNG)[0] == "agenda.list"


def test_a_ring_takes_no_answer_from_a_draft_and_a_delay_never_moves_a_whole_repeat():
    assert act("Friday", drafts=[VET], rung=RUNG) == (CREATE, {"date": FRIDAY, "revises": "d1"})
    this_ring = {"todo": "#7", "to_date": str(TODAY), "to_time": "11:00"}
    for text in ("in an hour", "snooze for an hour"):
        assert act(text, rung=replace(RUNG, repeat="FREQ=DAILY")) == ("reminder.propose_move_ring", this_ring)


def test_the_answer_to_what_should_change_revises_the_draft():
    earlier = ["change the text", replies.WHAT_CHANGE]
    assert act("call the vet", drafts=[VET], earlier=earlier) == (
        CREATE,
        {"description": "Call the vet", "revises": "d1"},
    )


def test_an_hour_keeps_the_part_of_day_just_named():
    assert act("at 7", drafts=[VET], earlier=["tomorrow evening", preview()])[1]["time"] == "19:00"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("push the bank back an hour", {"todo": "bank", "time": "08:00"}),
        ("move 7 two days later", {"todo": "7", "date": FRIDAY}),
        ("move the bank to 6:30", {"todo": "bank", "time": "06:30"}),
        ("move the bank to 5", {"todo": "bank", "time": "17:00"}),
        ("push the party back an hour", {"todo": "party", "time": ""}),
    ],
)
def test_a_new_time_counts_from_that_of_the_saved_todo(text, fields):
    assert act(text, saved=[*SAVED, replace(RUNG, time=time(7))]) == (CHANGE, fields)


def test_more_minutes_are_a_snooze():
    assert act("give me 20 more minutes", rung=RUNG) == (CHANGE, {"todo": "#7", "date": str(TODAY), "time": "10:20"})


@pytest.mark.parametrize("text", ["undo", "undo that"])
def test_undo_points_to_its_button(text):
    earlier = ["delete the bank", preview("submitted")]
    assert act(text, earlier=earlier, approved=[RUNG]) == replies.HOW_TO_UNDO.text


@pytest.mark.parametrize("text", ["actually it's 4", "should be 4"])
def test_a_number_is_a_new_hour_or_a_question_but_no_new_name(text):
    timed = draft(of=REMIND, description="Dentist", date=TOMORROW, time="15:30")
    assert act(text, drafts=[timed]) == (REMIND, {"time": "16:00", "revises": "d1"})
    assert isinstance(act(text, drafts=[VET]), str)


@pytest.mark.parametrize("text", ["and Thursdays", "Thursday too", "also on Thursday"])
def test_a_further_weekday_joins_those_of_the_draft(text):
    weekly = draft(of=REMIND, description="Yoga", date=str(TODAY), time="19:00", repeat="FREQ=WEEKLY;BYDAY=MO")
    assert act(text, drafts=[weekly]) == (REMIND, {"repeat": "FREQ=WEEKLY;BYDAY=MO,TH", "revises": "d1"})
