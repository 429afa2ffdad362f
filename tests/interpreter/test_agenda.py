import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso import Todo
from sayso.repeats import normalize
from sayso_runtime.interpreter import replies
from tests.interpreter.turns import FIXED_TEXTS, FRIDAY, MONDAY, TODAY, TOMORROW, act, draft, preview

COMPLETE, REOPEN, CHANGE, DELETE = (f"agenda.propose_{verb}" for verb in ("complete", "reopen", "change", "delete"))
TODO, REMINDER = "todo.propose_create", "reminder.propose_create"
NEW = draft(description="Call Jane about the lease", date=TOMORROW)
MOVING = draft(of=CHANGE, todo="#3", date=FRIDAY)
COMPLETING = draft(of=COMPLETE, todo="#3")
WHICH = draft("todo", of=DELETE)

LISTINGS = [
    (
        {},
        ["show my todos", "list", "What's on my list?", "could you list all my tasks please", "what do I have to do?"],
    ),
    ({}, ["what's due?", "my reminders", "todos", "what's left?", "show me everything"]),
    ({"to": "2030-03-10"}, ["what's due this week?", "anything due by Sunday?", "what's due before Monday"]),
    ({"to": str(TODAY)}, ["what's on today?", "what do I need to do today", "today's todos"]),
    (
        {"to": "2030-03-05"},
        ["what's overdue", "show overdue tasks", "anything overdue?", "anything past due?", "what's late?"],
    ),
    ({"to": "2030-03-13"}, ["what's due in the next 7 days"]),
    ({"from": FRIDAY, "to": FRIDAY}, ["what's on Friday", "do I have anything on Friday?", "my todos for 8 March"]),
    ({"from": MONDAY, "to": "2030-03-17"}, ["what's on next week?", "what have I got next week"]),
    ({"from": "2030-03-09", "to": "2030-03-10"}, ["what's on this weekend", "anything for the weekend?"]),
    ({"from": "2030-04-01", "to": "2030-04-30"}, ["what's due in April", "show my tasks for next month"]),
    ({"from": FRIDAY, "to": MONDAY}, ["what's due between Friday and Monday?"]),
    ({"done": True}, ["what have I finished", "show completed todos"]),
    ({"done": True, "from": "2030-03-04", "to": "2030-03-10"}, ["what did I get done this week?"]),
    ({"done": True, "from": "2030-02-25", "to": "2030-03-03"}, ["What did I finish last week?"]),
    ({"done": True, "from": "2030-03-04", "to": "2030-03-04"}, ["what did I complete on Monday?"]),
    ({"important": True}, ["what's important?", "show the important ones"]),
    ({"text": "milk"}, ["anything about milk?", "find todos about milk", "is milk on my list?", "show my milk todos"]),
    ({"text": "dentist"}, ["when is the dentist?", "do I have a reminder about the dentist?"]),
    ({"text": "milk", "from": FRIDAY, "to": FRIDAY}, ["anything about milk on Friday?"]),
]
EDITS = [
    (COMPLETE, {"todo": "3"}, ["mark 3 as done", "3 is done", "3 done", "complete todo 3", "done 3", "tick 3 off"]),
    (COMPLETE, {"todo": "#3"}, ["finished #3", "Please finish #3."]),
    (COMPLETE, {"todo": "dentist"}, ["done with the dentist", "tick off the dentist", "cross dentist off my list"]),
    (COMPLETE, {"todo": "report"}, ["I've finished the report", "the report is done", "I did the report yesterday"]),
    (
        COMPLETE,
        {"todo": "rent"},
        ["rent done", "paid the rent today", "I've just paid rent"],
    ),
    (COMPLETE, {}, ["done", "mark it as done", "I did it", "complete a todo"]),
    (REOPEN, {"todo": "3"}, ["reopen 3", "mark 3 as not done", "3 isn't done", "undo 3"]),
    (REOPEN, {"todo": "milk"}, ["reopen the milk todo", "put milk back on my list"]),
    (DELETE, {"todo": "3"}, ["delete 3", "remove number 3", "cancel reminder 3"]),
    (DELETE, {"todo": "milk"}, ["remove the milk todo", "stop reminding me about the milk", "take milk off my list"]),
    (DELETE, {"todo": "milk"}, ["delete milk", "cancel the reminder about milk", "don't remind me about milk anymore"]),
    (DELETE, {"todo": "milk"}, ["dont need the milk anymore"]),
    (CHANGE, {"todo": "vet", "date": FRIDAY}, ["vet is now on Friday", "the vet has been moved to Friday"]),
    (CHANGE, {"todo": "vet", "date": FRIDAY, "time": "14:00"}, ["vet moved to Friday 2pm"]),
    (CHANGE, {"todo": "vet", "date": ""}, ["push the vet back a day", "postpone vet by a week"]),
    (CHANGE, {"todo": "vet", "time": ""}, ["move the vet an hour later"]),
    (CHANGE, {"todo": "vet", "time": "09:00"}, ["move the vet to 9"]),
    (DELETE, {}, ["delete a todo", "stop reminding me"]),
    (CHANGE, {"todo": "dentist", "date": FRIDAY}, ["move the dentist to Friday", "reschedule my dentist for Friday"]),
    (CHANGE, {"todo": "dentist", "date": FRIDAY}, ["push the dentist back to Friday", "postpone dentist until Friday"]),
    (CHANGE, {"todo": "talk to Al", "date": FRIDAY}, ["move talk to Al from Monday to Friday"]),
    (CHANGE, {"todo": "3", "date": TOMORROW, "time": "09:00"}, ["postpone 3 to tomorrow at 9"]),
    (CHANGE, {"todo": "dentist", "time": "17:00"}, ["change the dentist to 5pm", "change the time of dentist to 5pm"]),
    (CHANGE, {"todo": "3", "description": "Plan Friday"}, ["rename 3 to plan Friday", "change 3 to plan Friday"]),
    (CHANGE, {"todo": "milk", "description": "Oat milk"}, ["rename milk to oat milk"]),
    (CHANGE, {"todo": "3", "date": ""}, ["postpone 3", "move 3 to next week", "postpone 3 by a day", "move 3 to 3/4"]),
    (CHANGE, {"todo": "3", "repeat": "FREQ=DAILY"}, ["change 3 to every day", "make 3 daily", "repeat 3 every day"]),
    (
        CHANGE,
        {"todo": "bins", "repeat": "FREQ=WEEKLY"},
        ["make the bins repeat weekly", "make the bins reminder weekly"],
    ),
    (CHANGE, {"todo": "bins", "repeat": None}, ["stop repeating the bins", "make the bins a one-off"]),
    (CHANGE, {"todo": "vet", "time": None}, ["take the time off the vet", "make the vet all day"]),
    (CHANGE, {"todo": "3", "description": ""}, ["rename 3"]),
    (CHANGE, {"date": FRIDAY}, ["move it to Friday", "no, make it Friday", "change the date to Friday"]),
]


@pytest.mark.parametrize(("text", "fields"), [(text, fields) for fields, texts in LISTINGS for text in texts])
def test_a_question_about_saved_todos_lists_them(text, fields):
    assert act(text, saved=["Buy milk"]) == ("agenda.list", fields)
    assert act(text, saved=["Buy milk"], drafts=[NEW]) == ("agenda.list", fields)


@pytest.mark.parametrize(("text", "action", "fields"), [(text, *call) for *call, texts in EDITS for text in texts])
def test_a_request_about_a_saved_todo_proposes_that(text, action, fields):
    assert act(text) == (action, fields)
    if "todo" in fields:
        assert act(text, drafts=[NEW]) == (action, fields)


@pytest.mark.parametrize(
    "text",
    [
        "finish the report tomorrow",
        "finish the report",
        "complete the tax form",
        "remove the old paint on Friday",
        "remove the old paint",
        "change the tyres",
        "change the tyres to winter ones",
        "change the thermostat to 20",
        "change money for Friday",
        "remind me to delete the files",
        "delete the old backups on Friday",
        "remind me to move the meeting to Friday",
        "move house on 3 March",
        "move the sofa to the garage tomorrow",
        "move the sofa by Friday",
        "move to Berlin on 3 March",
        "cancel the gym membership",
        "reschedule the dentist",
        "rename the photos on Friday",
        "reopen the shop on Monday",
        "get the taxes done",
        "check if the laundry is done",
        "mark the exams tomorrow",
        "list the bike on eBay tomorrow",
        "remind me to check my calendar tomorrow",
        "reminder for Friday",
        "todo: buy milk",
        "remove 3 nails",
        "remind me that the vet moved to Friday",
        "tell Al the vet moved to Friday",
        "take the time off on Friday",
        "got the dentist on Friday",
    ],
)
def test_an_errand_that_starts_with_such_a_verb_is_a_new_todo(text):
    assert act(text) == act(text, catalog=["todo"])
    assert act(text)[0] == TODO


@pytest.mark.parametrize(
    ("burst", "reply"),
    [
        (["delete 3", "delete 4"], replies.ONE_AT_A_TIME),
        (["buy milk tomorrow", "done with the dentist"], replies.ONE_AT_A_TIME),
        (["what's on 3/4?"], replies.WHICH_DAYS),
        (["my time zone is wrong"], replies.HOW_TO_SET_ZONE),
        (["change the time of my digest"], replies.HOW_TO_SET_DIGEST),
        (["can I see these in Google Calendar?"], replies.HOW_TO_GET_CALENDAR),
        (["what's on TV?"], replies.CHAT),
    ],
)
def test_what_one_call_cannot_do_gets_a_text(burst, reply):
    assert act(*burst) == reply.text


@pytest.mark.parametrize(
    ("open_draft", "text", "action", "change"),
    [
        (WHICH, "3", DELETE, {"todo": "3"}),
        (WHICH, "the dentist one", DELETE, {"todo": "dentist"}),
        (WHICH, "buy milk", DELETE, {"todo": "buy milk"}),
        (COMPLETING, "no, 4", COMPLETE, {"todo": "4"}),
        (COMPLETING, "I meant the dentist", COMPLETE, {"todo": "dentist"}),
        (COMPLETING, "no, call the plumber", COMPLETE, {"todo": "call the plumber"}),
        (COMPLETING, "move it to Friday instead", CHANGE, {"date": FRIDAY}),
        (MOVING, "no, make it Monday", CHANGE, {"date": MONDAY}),
        (MOVING, "Monday", CHANGE, {"date": MONDAY}),
        (MOVING, "at 3pm", CHANGE, {"time": "15:00"}),
        (MOVING, "push it back a week", CHANGE, {"date": "2030-03-15"}),
        (MOVING, "call it Dentist", CHANGE, {"description": "Dentist"}),
        (MOVING, "no, #4", CHANGE, {"todo": "#4"}),
        (MOVING, "mark it as done instead", COMPLETE, {}),
        (draft("repeat", of=CHANGE, todo="#3", date=FRIDAY), "just once", CHANGE, {"repeat": None}),
        (
            draft(of=CHANGE, todo="#3", repeat="FREQ=DAILY"),
            "until June",
            CHANGE,
            {"repeat": "FREQ=DAILY;UNTIL=20300630"},
        ),
        (MOVING, "no time", CHANGE, {"time": None}),
        (draft("date", of=CHANGE, todo="#3"), "8", CHANGE, {"date": FRIDAY}),
        (draft("time", of=CHANGE, todo="#3"), "8", CHANGE, {"time": "08:00"}),
        (draft("description", of=CHANGE, todo="#3"), "oat milk", CHANGE, {"description": "Oat milk"}),
        (draft("a correction", of=CHANGE, todo="#3", date=FRIDAY), "Monday", CHANGE, {"date": MONDAY}),
        (NEW, "move it to Friday", TODO, {"date": FRIDAY}),
        (NEW, "push it back a week", TODO, {"date": "2030-03-14"}),
        (NEW, "move the lease to Friday", TODO, {"date": FRIDAY}),
        (NEW, "change tomorrow to Friday", TODO, {"date": FRIDAY}),
        (NEW, "change Jane to John", TODO, {"description": "Call John about the lease"}),
        (NEW, "rename it to Lease", TODO, {"description": "Lease"}),
    ],
)
def test_answers_and_corrections_mean_the_open_draft(open_draft, text, action, change):
    assert act(text, drafts=[open_draft]) == (action, change | {"revises": "d1"})


@pytest.mark.parametrize("open_draft", [WHICH, MOVING, COMPLETING])
def test_a_complete_request_leaves_an_open_edit_alone(open_draft):
    assert act("pay rent on Friday", drafts=[open_draft]) == (TODO, {"description": "Pay rent", "date": FRIDAY})
    assert act("reopen 7", drafts=[open_draft]) == (REOPEN, {"todo": "7"})


def test_a_number_means_the_saved_todo_even_if_the_draft_holds_it():
    apples = draft(description="Buy 3 apples", date=TOMORROW)
    assert act("move 3 to Friday", drafts=[apples]) == (CHANGE, {"todo": "3", "date": FRIDAY})
    assert act("change 3 to 4", drafts=[apples]) == (TODO, {"description": "Buy 4 apples", "revises": "d1"})


def test_what_about_a_day_lists_it_unless_a_draft_is_open():
    assert act("what about Friday?") == ("agenda.list", {"from": FRIDAY, "to": FRIDAY})
    assert act("what about Friday?", drafts=[NEW]) == (TODO, {"date": FRIDAY, "revises": "d1"})


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        *[(text, {"todo": "#4"}) for text in ("oops make that Friday", "no wait Friday", "ah sorry, Friday actually")],
        ("move it to Friday", {}),
    ],
)
def test_an_afterthought_means_the_todo_just_approved_where_that_is_certain(text, chosen):
    earlier, approved = ["call Jane tomorrow", preview("submitted")], [Todo("Call Jane", TODAY, "UTC", number=4)]
    assert act(text, earlier=earlier, approved=approved) == (CHANGE, {"date": FRIDAY} | chosen)
    assert act(text, earlier=[*earlier, "hi", replies.GREETING], approved=approved) == (CHANGE, {"date": FRIDAY})


def test_a_burst_makes_one_edit():
    assert act("move the dentist to Friday", "at 9") == (CHANGE, {"todo": "dentist", "date": FRIDAY, "time": "09:00"})


CHOSEN = {"todo", "overdue", "due", "in_list", "everything", "also", "but"}
FIELDS = {
    "agenda.list": {"text", "from", "to", "done"},
    CHANGE: {"description", "date", "time", "repeat", "later_times", "list", "note", "important", *CHOSEN},
    "lists.propose_add": {"items", "list"},
    "reminder.propose_skip": {"todo", "date"},
    "reminder.propose_move_ring": {"todo", "date", "to_date", "to_time"},
    "lists.show": {"list"},
    "lists.propose_rename": {"list", "name"},
    "lists.propose_delete": {"list"},
    TODO: {"description", "date"},
    REMINDER: {"description", "date", "time", "repeat", "later_times", "important"},
    DELETE: CHOSEN | {"done"},
} | dict.fromkeys((COMPLETE, REOPEN), CHOSEN)
FRAGMENTS = """move|delete|rename|done|mark|what's due|about|it|to|3|#3|0|no,|make it|every|other|day|month|Monday|first
|the|of|on|until|starting|for|999 years|times|at 9|at 24:59|half
|in|999 hours|later|tonight|9999-12-31|0001-01-01|May|and|-|"|İ"""
messages = st.lists(st.sampled_from([part.strip() for part in FRAGMENTS.split("|")]), max_size=7).map(" ".join)
REPEATING = draft(of=REMINDER, description="Run", date=FRIDAY, time="09:00", repeat="FREQ=DAILY")


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.lists(messages, min_size=1, max_size=2),
    st.lists(st.sampled_from([NEW, MOVING, COMPLETING, WHICH, REPEATING]), max_size=1),
)
def test_any_input_gets_a_fixed_text_or_a_call_that_fits_its_action(burst, drafts):
    outcome = act(*burst, drafts=drafts)
    if isinstance(outcome, str):
        assert outcome in {*FIXED_TEXTS, "dropped d1"}
    else:
        action, fields = outcome
        assert fields.keys() - {"revises"} <= FIELDS[action]
        assert fields.get("repeat", "") in ("", None) or normalize(fields["repeat"]) == fields["repeat"]
