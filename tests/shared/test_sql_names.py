"""Dataclasses reach SQL, and come back, by the names of their fields. A name that differs is a silent NULL.

The places are found in the source, so a new one fails here until it has a line below. A class is named with its
top-level package, and is followed by the names that only one side has on purpose.
"""

import re

import pytest

from tests.shared.sql_names import MODULES, fields_of, find_json_names, find_statements, returned_columns

# The SQL names every field, and nothing else.
WHOLE = {
    "accept_inputs unpacks inputs": "sayso_shared.NewInput",
    "begin_sends unpacks leases": "sayso_notifier.Lease",
    "check_loads unpacks loads": "sayso_runtime.Load",
    "claim_attempts returns": "sayso_executor.ClaimedAttempt",
    "claim_deliveries returns": "sayso_notifier.Delivery claimed_at",
    "claim_submissions returns": "sayso_runtime.Submission",
    "claim_turns builds admitted...": "sayso_shared.Authority",
    "claim_turns builds id...": "sayso_runtime.Turn unreadable_drafts",
    "claim_turns builds revision...": "sayso_runtime.Input",
    "claim_turns packs drafts": "sayso_runtime.Draft chat_id conversation_id created_at updated_at",
    "claim_turns packs event": "sayso_runtime.PastEvent",
    "claim_turns packs seen": "sayso_runtime.PastSight",
    "claim_turns packs summary": "sayso_runtime.Summary conversation_id",
    "clear_copies unpacks copies": "sayso_shared.TappedCopy",
    "find_spent_buttons unpacks presses": "sayso_shared.Press data",
    "find_visitors returns": "sayso_web.Visitor hash",
    "finish_attempts unpacks endings": "sayso_executor.Ending chat_id revision account_writes",
    "finish_turns unpacks closings": "sayso_runtime.Closing",
    "finish_turns unpacks drafts": "sayso_runtime.Draft",
    "finish_turns unpacks events": "sayso_runtime.NewEvent",
    "finish_turns unpacks outcomes": "sayso_runtime.TurnOutcome failure first",
    "finish_turns unpacks summaries": "sayso_runtime.Summary",
    "list_todos returns": "sayso.Todo adders_timezone counts_as done finished_at id reader_id",
    "list_todos unpacks overviews": "sayso_web.AskedOverview",
    "move_alarms unpacks alarms": "sayso_runtime.Moved passed_at",
    "queue_onward() builds kind...": "sayso_shared.Tap",
    "queue_onward() builds proposal_id...": "sayso_shared.Attempted",
    "read_transcripts unpacks windows": "sayso_web.Window",
    "retry_waiting builds kind...": "sayso_shared.Tap",
    "settle_deliveries unpacks results": "sayso_notifier.Settlement",
    "store_loads unpacks loads": "sayso_runtime.Load",
    "store_replies reads replies": "sayso_shared.Replies",
    "store_replies unpacks messages": "sayso_shared.Outgoing",
    "store_replies unpacks presentations": "sayso_shared.Presentation",
    "store_replies unpacks proposals": "sayso_shared.NewProposal",
    "take_taps builds kind...": "sayso_shared.Tap",
    "take_taps unpacks taps": "sayso_shared.NewTap copy_id",
}
# The SQL names only the fields that it needs.
PART = {
    "accept_inputs reads body": "sayso_shared.Text",
    "make_writes() reads payload": "sayso_shared.Payload",
    "add_task() reads task": "sayso.Todo list_key",
    "add_task() unpacks task": "sayso.Todo",
    "claim_turns reads choices": "sayso_shared.Choice",
    "claim_turns reads sight": "sayso_shared.Sight",
    "covers_edit() builds description...": "sayso.Todo",
    "covers_edit() reads content": "sayso.Todo to_date to_time",
    "covers_edit() reads edit": "sayso_executor.TaskEdit",
    "covers_edit() reads payload": "sayso_shared.Payload",
    "covers_edit() reads seen": "sayso.Todo",
    "covers_edit() reads task": "sayso.Todo",
    "covers_edit() reads was": "sayso.Todo",
    "covers_list_edit() reads edit": "sayso_executor.StoredListEdit",
    "covers_list_edit() reads payload": "sayso_shared.Payload",
    "covers_new_task() reads item": "sayso.Todo",
    "covers_new_task() reads payload": "sayso_shared.Payload",
    "edit_alarm() reads edit": "sayso_executor.TaskEdit",
    "edit_list() reads edit": "sayso_executor.StoredListEdit",
    "edit_task() reads task": "sayso.Todo list_key status",
    "edit_task() reads edit": "sayso_executor.TaskEdit",
    "edit_task() unpacks task": "sayso.Todo status",
    "finish_attempts reads replies": "sayso_executor.RepliesWithResult",
    "find_spent_buttons reads meaning": "sayso_shared.Choice",
    "find_spent_buttons reads todo": "sayso.Todo",
    "find_target_ids() reads todo": "sayso.Todo",
    "index_targets() reads todo": "sayso.Todo",
    "is_approved_change() reads content": "sayso.Todo",
    "join_list() builds id...": "sayso_executor.StoredListEdit",
    "leave_list() builds id...": "sayso_executor.StoredListEdit",
    "may_edit_for_another() reads edit": "sayso_executor.TaskEdit",
    "may_edit_for_another() reads payload": "sayso_shared.Payload",
    "may_edit_for_another() reads task": "sayso.Todo",
    "make_ask() reads ask": "sayso_executor.Ask",
    "make_ask() reads list": "sayso.TodoList",
    "make_ask() reads payload": "sayso_shared.Payload",
    "make_ask() reads receiver": "sayso.Teammate",
    "make_ask() reads todo": "sayso.Todo",
    "make_writes() reads write": "sayso_executor.NewTask id",
    "read_transcripts reads choices": "sayso_shared.Choice",
    "restore_task() reads edit": "sayso_executor.TaskEdit",
    "retry_waiting reads choices": "sayso_shared.Choice",
    "strip_buttons builds buttons...": "sayso_shared.Message",
    "take_taps reads choices": "sayso_shared.Choice",
    "is_as_offered() reads offered": "sayso.Todo",
    "move_task() reads given": "sayso.Todo",
    "take_task() reads given": "sayso.Todo",
    "take_task() reads offered": "sayso.Todo",
    "take_task() reads payload": "sayso_shared.Payload",
    "take_task() reads target": "sayso_plugins.HandOver",
    "void_offers() reads target": "sayso_plugins.HandOver",
    "void_offers() reads todo": "sayso.Todo",
    "accept_list() reads write": "sayso_executor.MembersEdit",
    "accept_list() reads target": "sayso_plugins.Share",
    "accept_list() reads list": "sayso.TodoList",
    "remove_members() reads write": "sayso_executor.MembersEdit",
    "remove_members() reads payload": "sayso_shared.Payload",
    "remove_members() reads target": "sayso_plugins.Departure",
    "remove_members() reads list": "sayso.TodoList",
    "is_unannounced() reads payload": "sayso_shared.Payload",
    "void_shares() reads target": "sayso_plugins.Share",
    "void_shares() reads list": "sayso.TodoList",
}
NO_DATACLASS = {
    "void_shares() reads changed",
    "current_baseline() builds settings...",
    "find_staleness() reads baseline",
    "find_staleness() reads present",
    # Audit details and receipts, which are shown as they are.
    "close_restored builds attempt_id...",
    "close_restored builds code...",
    "finish_attempts builds attempt_id...",
    "finish_turns builds proposal_id...",
    "note_closed_request() builds request_id...",
    "open_request() builds request_id...",
    "refer_proposal() builds proposal_id...",
    "second_proposal() builds by...",
    "take_taps builds proposal_id...",
    # What a deletion keeps, which only SQL writes and reads.
    "delete_task() builds task...",
    "edit_list() builds list...",
    "edit_list() reads kept",
    "edit_list() reads was",
    "has_changed_meaning() reads was",
    "note_lost_name() builds lost_key...",
    "note_creators_lost_names() builds lost_key...",
    "restore_task() reads kept",
    "restore_task() reads list",
    # Dicts, whose keys no renaming of a field can change.
    "make_writes() reads terms",
    "refer_proposal() builds kind...",
    "refer_proposal() reads jsonb",
    "remove_members() reads jsonb",
    "gist_of() reads preview",
    "conversation.py reads calls",
    "covers_edit() reads terms",
    "covers_list_edit() reads content",
    "covers_list_edit() reads terms",
    "covers_new_task() reads content",
    "covers_new_task() reads terms",
    "finish_attempts unpacks reopened",
    "make_ask() builds receiver_ids...",
    "make_ask() reads target",
    "make_ask() reads terms",
    "is_unannounced() reads terms",
    "may_edit_for_another() reads terms",
    "open_rings unpacks rings",
    "queue_replies unpacks recipients",
    "read_model_calls reads call",
    "activity.py reads calls",
}

STATEMENTS = find_statements()
JSON_NAMES = find_json_names(STATEMENTS)


@pytest.mark.parametrize("place", WHOLE | PART)
def test_sql_and_its_dataclass_use_the_same_names(place):
    name, *one_sided = (WHOLE | PART)[place].split()
    statement, use = place.split()[:2]
    in_sql = returned_columns(STATEMENTS[statement]) if use == "returns" else JSON_NAMES[place]
    assert in_sql
    assert (in_sql ^ fields_of(name) if place in WHOLE else in_sql - fields_of(name)) == set(one_sided)


def test_every_place_is_compared():
    listed = {place for place in (*WHOLE, *PART, *NO_DATACLASS) if not place.endswith(" returns")}
    assert set(JSON_NAMES) == listed
    runners = "".join(source for source in MODULES.values() if "load_sql(" in source)
    made_from_rows = {line.split()[0].split(".")[-1] for place, line in WHOLE.items() if place.endswith(" returns")}
    assert set(re.findall(r"\b([A-Z]\w+)\(\*\*", runners)) <= made_from_rows
