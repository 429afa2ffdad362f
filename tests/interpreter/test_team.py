"""Requests to other people, in words."""

from functools import partial

import pytest

from sayso import Teammate, Todo
from sayso_runtime.interpreter import replies
from sayso_runtime.model.provider import INVOKE_TOOL, Said, Situation
from sayso_runtime.model.teammates import Roster
from tests.interpreter.turns import FRIDAY, NOW, TODAY, TOMORROW, WITHOUT_LISTS, act, call, draft, steps

HAND_OVER = "team.propose_hand_over"
UPLOAD = draft(of=HAND_OVER, description="Upload the episode", person="Ben Okri", date=TOMORROW)

say = partial(
    act,
    catalog=(*WITHOUT_LISTS, "lists", "team"),
    others=["Ben Okri", "Priya", "Samantha", "Mark", "José"],
    saved=["Pay the invoice"],
    lists=["Shopping"],
)


def test_only_the_names_of_other_people_are_found():
    roster = Roster([Teammate(id, name, "UTC") for id, name in enumerate(["Ann", "Theo Carr", "José"], 1)])
    assert roster.find("Ann: ask theo carr, or @jose, to wash the car and Theo's bike", 1) == [
        "theo carr",
        "jose",
        "Theo",
    ]


@pytest.mark.parametrize(
    ("text", "person", "fields"),
    [
        ("Ask Ben to upload it all by Friday", "Ben", {"description": "Upload it all", "date": FRIDAY}),
        ("tomorrow remind jose to call Priya", "jose", {"description": "Call Priya", "date": TOMORROW}),
        ("remind Ben Okri on Friday at 9 to pay", "Ben Okri", {"description": "Pay", "date": FRIDAY, "time": "09:00"}),
        ("Sam needs to sign the lease", "Sam", {"description": "Sign the lease"}),
        ("ask Mark not to lock the door", "Mark", {"description": "Not to lock the door"}),
        ("put mow the lawn on Ben's list", "Ben", {"description": "Mow the lawn"}),
        ("Ask Pryia to mop", "Pryia", {"description": "Mop"}),
        ("ask sam to mop", "sam", {"description": "Mop"}),
        ("assign edit the trailer to Priya", "Priya", {"description": "Edit the trailer"}),
    ],
)
def test_a_new_todo_is_handed_over(text, person, fields):
    assert say(text) == (HAND_OVER, fields | {"person": person})


@pytest.mark.parametrize(
    ("text", "action", "fields"),
    [
        ("give 3 to Ben", "propose_give", {"todo": "3", "person": "Ben"}),
        ("give 3 to Bem", "propose_give", {"todo": "3", "person": "Bem"}),
        ("hand the invoice over to Priya", "propose_give", {"todo": "invoice", "person": "Priya"}),
        ("what am I waiting for?", "waiting", {}),
        ("Share the shopping list with Ben", "propose_share", {"list": "shopping", "person": "Ben"}),
        ("take Ben off the shopping list", "propose_remove", {"list": "shopping", "person": "Ben"}),
        ("stop sharing the shopping list", "propose_remove", {"list": "shopping"}),
        ("Ben no longer needs the shopping list", "propose_remove", {"list": "shopping", "person": "Ben"}),
        ("leave the shopping list", "propose_leave", {"list": "shopping"}),
        ("who is on the shopping list?", "members", {"list": "shopping"}),
    ],
)
def test_the_teams_other_actions(text, action, fields):
    assert say(text) == (f"team.{action}", fields)


@pytest.mark.parametrize(
    "text",
    [
        "Remind me to ask Ben to upload the episode",
        "I need to ask Ben to upload the episode",
        "ask the plumber to fix the tap",
        "ask Tom to call Ben",
        "ask Ben's mum to babysit",
        "give Ben his keys back",
        "send the invoice to Ben tomorrow",
        "take Ben to the dentist on Friday",
        "mark 3 as done",
        "add Priya to the guest list",
        "who is on the guest list?",
        "take the milk off the shopping list",
    ],
)
def test_what_asks_nothing_of_anybody_is_read_as_if_one_were_alone(text):
    assert say(text) == say(text, others=[], catalog=(*WITHOUT_LISTS, "lists"))
    assert not say(text)[0].startswith("team")


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("no, Friday", {"date": FRIDAY}),
        ("at 5pm", {"time": "17:00"}),
        ("no, Priya", {"person": "Priya"}),
        ("ask Priya instead", {"person": "Priya"}),
        ("Priya, not Ben", {"person": "Priya"}),
    ],
)
def test_a_hand_over_is_corrected_like_any_todo(text, change):
    assert say(text, drafts=[UPLOAD]) == (HAND_OVER, change | {"revises": "d1"})


def test_any_request_can_go_to_somebody_else_and_none_becomes_ones_own():
    give = draft(of="team.propose_give", todo="#1", person="Ben Okri")
    assert say("no, to Priya", drafts=[give, UPLOAD]) == ("team.propose_give", {"person": "Priya", "revises": "d1"})
    unnamed = draft("person", of=HAND_OVER, description="Mop")
    assert say("Okri", drafts=[unnamed]) == (HAND_OVER, {"person": "Okri", "revises": "d1"})
    assert say("Friday", drafts=[unnamed]) == (HAND_OVER, {"date": FRIDAY, "revises": "d1"})


def test_a_time_that_was_worked_out_is_not_read_on_the_receivers_clock():
    assert say("remind Ben to mop in 20 minutes")[1]["relative"]
    assert say("remind Ben to mop tomorrow at 3pm Tokyo time")[1]["relative"]
    soon = draft(of=HAND_OVER, description="Mop", person="Ben", date=TOMORROW, time="10:20", relative=True)
    assert say("at 5pm", drafts=[soon])[1] == {"time": "17:00", "relative": False, "revises": "d1"}
    assert say("no, Friday", drafts=[soon])[1] == {"date": FRIDAY, "revises": "d1"}


def test_it_is_the_draft_or_else_the_todo_that_rang():
    own = draft(description="Mop", date=FRIDAY)
    assert say("give it to Ben", drafts=[own]) == (HAND_OVER, {"person": "Ben", "revises": "d1"})
    rung = Todo("Mop", TODAY, "UTC", number=4)
    assert say("give it to Ben", rung=rung) == ("team.propose_give", {"todo": "#4", "person": "Ben"})


def test_a_forward_asks_nothing_of_anybody():
    assert say(Said("", TODAY, "ask Ben to pay Eve", NOW)) == replies.WHAT_ABOUT_EXCERPT.text


def test_what_cannot_be_asked_is_explained():
    assert say("ask Ben and Priya to vote") == replies.ONE_PERSON.text
    assert say("cancel my request to Priya") == say("accept") == replies.HOW_TO_SEE_INBOX.text
    assert say("decline the wedding invitation") != replies.HOW_TO_SEE_INBOX.text
    assert say("any requests for me?") == replies.HOW_TO_SEE_INBOX.text
    assert act("share the shopping list with Ben") == replies.NO_TEAM.text


@pytest.mark.parametrize(
    ("text", "field", "todos"),
    [
        (
            "ask Ben to book the room, print the flyers and order pizza",
            "description",
            ["Book the room", "Print the flyers", "Order pizza"],
        ),
        ("ask Ben to mop today and cook on Friday", "description", ["Mop", "Cook"]),
        ("ask Ben to cut the intro and then tell Ben to mix it", "description", ["Cut the intro", "Mix it"]),
        ("give 4, 2 and 7 to Ben", "todo", ["4", "2", "7"]),
    ],
)
def test_several_todos_are_handed_over_in_turn(text, field, todos):
    inputs = steps(text, catalog=(*WITHOUT_LISTS, "team"), teammates=["Ben"])
    assert [(each["person"], each[field]) for each in inputs] == [("Ben", todo) for todo in todos]


def test_a_time_in_a_named_zone_is_not_read_on_the_receivers_clock():
    assert say("ask Ben to post it on Friday at 3pm UTC")[1]["relative"]  # That is the sender's own zone.
    said = [Said("ask Ben to post it daily at 3pm New York time", TODAY, time=NOW)]
    situation = Situation(said, (), (*WITHOUT_LISTS, "team"), [], plugin="team", teammates=["Ben"])
    assert replies.ON_THEIR_CLOCK in str(call(INVOKE_TOOL, situation))


def test_the_whole_request_may_be_said_again_when_asked_which_todo():
    asking = {"drafts": [draft("todo", of="team.propose_give", person="Ben")], "earlier": [replies.ANSWER_AGAIN]}
    assert say("give 1 to Ben", **asking) == ("team.propose_give", {"todo": "1", "person": "Ben"})
