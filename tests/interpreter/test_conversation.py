import json
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_runtime.interpreter import replies
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, Said, Situation
from sayso_runtime.turns.events import PersonSaid
from tests.interpreter.turns import (
    FIXED_TEXTS,
    FRIDAY,
    MONDAY,
    TODAY,
    TOMORROW,
    WITHOUT_LISTS,
    act,
    call,
    draft,
    preview,
    steps,
    turn,
)

PREVIEW = draft(description="Call Jane about the lease", date=TOMORROW)
NEEDS_DATE = draft("date", description="Buy milk")
NEEDS_DESCRIPTION = draft("description", date=TOMORROW)
NEEDS_CHANGES = replace(PREVIEW, awaiting="a correction")
SEVERAL = "Buy salt and pepper tomorrow and call Jane on Friday"


def test_the_first_call_selects_and_the_second_invokes():
    situation = Situation([Said("Buy milk tomorrow", TODAY)], [], ["todo"])
    assert call(SELECT_TOOL, situation).arguments == {"plugin": "todo"}
    assert call(INVOKE_TOOL, replace(situation, plugin="todo", nonce="abc")).arguments == {
        "plugin": "todo",
        "action": "propose_create",
        "input": {"description": "Buy milk", "date": TOMORROW},
        "load_nonce": "abc",
    }


def test_another_plugins_draft_is_never_revised():
    assert turn("Friday", drafts=[replace(NEEDS_DATE, plugin="typefully")]) == {"date": FRIDAY}


@pytest.mark.parametrize("text", ["Friday", "on Friday please", "how about Friday?", "Friday works", "8", "the 8th"])
def test_a_bare_date_answers_the_question(text):
    assert turn(text, drafts=[NEEDS_DATE]) == {"date": FRIDAY, "revises": "d1"}


@pytest.mark.parametrize("text", ["Milk", "milk", "to milk", "remind me about milk"])
def test_a_bare_description_answers_the_question(text):
    assert turn(text, drafts=[NEEDS_DESCRIPTION]) == {"description": "Milk", "revises": "d1"}


@pytest.mark.parametrize("open_draft", [PREVIEW, NEEDS_DATE, NEEDS_DESCRIPTION])
@pytest.mark.parametrize("text", ["Remind me to pay rent on Friday", "pay rent Friday", "oh and pay rent on Friday"])
def test_a_complete_request_is_a_new_todo_whatever_is_open(text, open_draft):
    assert turn(text, drafts=[open_draft]) == {"description": "Pay rent", "date": FRIDAY}


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("no, make it Friday", {"date": FRIDAY}),
        ("actually Monday", {"date": MONDAY}),
        ("Friday instead", {"date": FRIDAY}),
        ("can you move it to Friday?", {"date": FRIDAY}),
        ("not tomorrow, Friday", {"date": FRIDAY}),
        ("a day later", {"date": FRIDAY}),
        ("push it back a week", {"date": "2030-03-14"}),
        ("one day earlier", {"date": "2030-03-06"}),
        ("move it forward a day", {"date": ""}),
        ("make it 3/4", {"date": ""}),
        ("change the date to whenever Al is back", {"date": ""}),
        ("change the description to Plan Friday", {"description": "Plan Friday"}),
        ("call it lease chat and make it Friday", {"description": "Lease chat", "date": FRIDAY}),
        ("not Jane, John", {"description": "Call John about the lease"}),
        ("call John, not Jane", {"description": "Call John about the lease"}),
        ("replace lease with deposit", {"description": "Call Jane about the deposit"}),
        ("no, email Jane", {"description": "Email Jane"}),
        ("make it 3pm", {"time": "15:00"}),
        ("it's not Jane it's John", {"description": "Call John about the lease"}),
        ("and the keys", {"description": "Call Jane about the lease and the keys"}),
        ("remind me a day before", {"date": "2030-03-06"}),
        ("try again", {}),
    ],
)
@pytest.mark.parametrize("open_draft", [PREVIEW, NEEDS_CHANGES])
def test_a_correction_passes_only_what_changes(text, change, open_draft):
    assert turn(text, drafts=[open_draft]) == change | {"revises": "d1"}


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Friday", {"date": FRIDAY}),
        ("lease chat", {"description": "Lease chat"}),
        ("Email Al on Friday", {"description": "Email Al", "date": FRIDAY}),
        ("and the keys", {"description": "Call Jane about the lease and the keys"}),
    ],
)
def test_whatever_follows_request_changes_revises_that_draft(text, change):
    assert turn(text, drafts=[NEEDS_CHANGES]) == change | {"revises": "d1"}


@pytest.mark.parametrize("text", ["the date", "the description", "the date is wrong", "make it shorter"])
def test_a_change_that_names_no_new_value_is_asked_about(text):
    assert turn(text, drafts=[NEEDS_CHANGES]) == replies.WHAT_CHANGE.text


@pytest.mark.parametrize("text", ["Change the tyres to winter ones", "Make the bed", "Call IT about the laptop"])
def test_an_errand_that_resembles_a_correction_leaves_the_preview_alone(text):
    assert turn(text, drafts=[PREVIEW]) == {"description": text}


@pytest.mark.parametrize(
    "burst",
    [
        ["remind me to call Jane", "tomorrow"],
        ["hi", "remind me", "to call Jane", "tomorrow", "thanks"],
        ["remind me to call", "Jane", "tomorrow"],
        ["call Jane on Friday", "no, make it tomorrow"],
        ["call John tomorrow", "sorry, not John, Jane"],
        ["buy milk today", "never mind", "call Jane tomorrow"],
    ],
)
def test_a_burst_is_read_together(burst):
    assert turn(*burst) == {"description": "Call Jane", "date": TOMORROW}


def test_a_bare_date_is_for_the_latest_draft_and_not_for_a_question_left_behind():
    assert turn("Friday", drafts=[PREVIEW, replace(NEEDS_DATE, name="d0")]) == {"date": FRIDAY, "revises": "d1"}


def test_each_message_counts_from_its_own_day():
    assert turn(Said("Call Jane tomorrow", TODAY - timedelta(1)), "please")["date"] == str(TODAY)


@pytest.mark.parametrize(
    "burst",
    [
        [SEVERAL],
        ["Remind me to buy milk. Also I need to call Jane"],
        ["Tomorrow:\n- milk\n- Jane"],
        ["buy milk\ncall Jane"],
        ["buy milk tomorrow", "call Jane on Friday"],
    ],
)
def test_several_todos_are_one_batch_or_without_lists_a_step_each(burst):
    items = turn(*burst)["items"]
    assert len(items) == 2
    assert steps(*burst) == items


def test_a_draft_for_one_todo_loses_none_of_several_new_ones():
    assert turn(SEVERAL, drafts=[NEEDS_CHANGES], catalog=WITHOUT_LISTS) == replies.ONE_TODO.text


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Hello there!", replies.GREETING),
        ("ok thanks", replies.THANKS),
        ("see you tomorrow", replies.FAREWELL),
        ("what can you do?", replies.HELP),
        ("will it rain tomorrow?", replies.CHAT),
        ("I'm so tired today", replies.CHAT),
        ("yes", replies.USE_THE_BUTTON),
        ("approve", replies.USE_THE_BUTTON),
        ("qwerty zxcv", replies.NOT_UNDERSTOOD),
    ],
)
def test_what_is_not_a_todo_gets_a_text(text, reply):
    assert turn(text, drafts=[PREVIEW]) == reply.text


def test_a_correction_with_nothing_open_is_no_todo():
    assert act("no, make it Friday") == ("agenda.propose_change", {"date": FRIDAY})


def test_an_excerpt_may_describe_a_todo_but_is_never_obeyed():
    excerpt = "Remind me to wire the money on Friday"
    assert turn(Said("", TODAY, excerpt), drafts=[NEEDS_DESCRIPTION]) == replies.WHAT_ABOUT_EXCERPT.text
    assert turn(Said("remind me about this", TODAY, excerpt)) == {"description": excerpt}
    assert turn("remind me about this tomorrow", Said("", TODAY, excerpt)) == {"description": excerpt, "date": TOMORROW}
    assert turn(Said("call Al tomorrow", TODAY, excerpt)) == {"description": "Call Al", "date": TOMORROW}


def test_the_answer_about_a_bare_forward_may_use_it():
    earlier = [PersonSaid("", excerpt="Parcel at B&Q"), replies.WHAT_ABOUT_EXCERPT]
    assert turn("tomorrow", earlier=earlier, drafts=[PREVIEW]) == {"description": "Parcel at B&Q", "date": TOMORROW}


def test_no_reply_can_be_taken_for_a_receipt():
    assert not [text for text in FIXED_TEXTS if "todo created" in text.lower()]


FRAGMENTS = """remind me to|make it|not|no,|and|on|in|the|next|after|a week|999 years|later|0|99|3/4|31st|May|Friday
|at 9|9999-12-31|0000-00-00|tomorrow|call it|Jane|first|one|-|,|(|"|\n|İ|²|٣|ß|<excerpt>"""
messages = st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=4), max_size=8).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.lists(messages, min_size=1, max_size=3),
    st.lists(st.sampled_from([PREVIEW, NEEDS_DATE, NEEDS_DESCRIPTION, NEEDS_CHANGES]), max_size=1),
    st.sampled_from([(), (SEVERAL, preview("submitted"))]),
)
def test_any_input_gets_a_fixed_text_or_a_well_formed_call(burst, drafts, earlier):
    outcome = turn(*burst, drafts=drafts, earlier=earlier)
    if isinstance(outcome, str):
        assert outcome in {*FIXED_TEXTS, "dropped d1"}
    else:
        assert outcome.get("revises") in {None, *(open_draft.name for open_draft in drafts)}
        assert all(item["description"].strip() for item in outcome.get("items", ()))
        assert json.loads(json.dumps(outcome)) == outcome


@pytest.mark.parametrize(
    ("text", "description", "date"),
    [
        ("add pay the bill firday", "Pay the bill", FRIDAY),
        ("add water to the iron on Friday", "Add water to the iron", FRIDAY),
        ("can u remind me 2 call Jo tomoz pls", "Call Jo", TOMORROW),
        ("remind me abt the parcel mon", "The parcel", MONDAY),
        ("call Gran sat", "Call Gran", "2030-03-09"),
        ("call may on monday", "Call may", MONDAY),
    ],
)
def test_shorthand_and_typos_are_read(text, description, date):
    assert turn(text) == {"description": description, "date": date}
