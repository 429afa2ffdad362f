"""Whatever the service or the executor does, there is no second effect and no false "nothing was saved"."""

import json
import time

import gevent
import pytest

from sayso_shared.workers.doorbells import Doorbells
from sayso_shared.workers.redis_address import RedisAddress
from tests.fakes import Gate
from tests.fakes.model_scripts import in_steps, propose
from tests.fakes.typefully import late, refuse, save_then
from tests.kit.tripwire import trigger, tripwire
from tests.kit.waiting import until

MODES = {
    "key": ("notes", "keyed", {"text": "Hello"}),
    "lookup": ("typefully", "propose_draft", {"account": "work", "x": ["Hello"]}),
    "operator": ("notes", "blind", {"text": "Hello"}),
}
UNKNOWN = "I can't tell whether that went through"
every_mode = pytest.mark.parametrize("mode", MODES)


def preview(chat, mode):
    plugin, action, input = MODES[mode]
    return chat.ask(plugin, action, **input)


def hurried(chat):
    """The state that the attempt comes to rest in, with each wait before a retry or a lookup cut short."""

    def is_at_rest():
        chat.sayso.sql(
            "UPDATE attempts SET finished_at = finished_at - (due_at - now()), due_at = now()"
            " WHERE chat_id = %s AND lease_owner IS NULL AND due_at > now()",
            chat.id,
        )
        doorbells.send("executor")
        gevent.sleep()  # A greenlet sends the ring.
        return chat.rows("attempts")[0].due_at is None

    doorbells = Doorbells(RedisAddress.parse(chat.sayso.redis.url))
    until(is_at_rest, explain=chat.sayso.explain)
    chat.settle()
    return chat.rows("attempts")[0].state


@every_mode
@pytest.mark.parametrize("status", [401, 422])
def test_a_refusal_is_a_safe_failure(chat, typefully, mode, status):
    typefully.faults.append(refuse(status))
    chat.tap(preview(chat, mode), "Approve")
    assert (hurried(chat), typefully.drafts, len(typefully.posts)) == ("failed_safe", [], 1)
    assert chat.last.text.startswith("Nothing was saved")


@every_mode
@pytest.mark.parametrize(("throttles", "state", "drafts"), [(2, "succeeded", 1), (9, "failed_safe", 0)])
def test_throttling_is_tried_again_up_to_five_times(chat, typefully, mode, throttles, state, drafts):
    typefully.faults += [refuse(429)] * throttles
    chat.press(preview(chat, mode), "Approve")
    assert (hurried(chat), len(typefully.drafts), len(typefully.posts)) == (state, drafts, min(throttles + 1, 5))


def test_a_service_that_names_a_delay_is_left_alone_for_that_long(chat, typefully):
    def seconds_to_next_try():
        waiting = "SELECT extract(epoch FROM due_at - now()) FROM attempts WHERE chat_id = %s AND lease_owner IS NULL"
        return chat.sayso.sql(waiting, chat.id)[0][0]

    # This plugin raises a plain TryLater, so it is the host that reads the header.
    typefully.faults.append(refuse(429, {"Retry-After": 60}))
    chat.press(chat.ask("notes", "blind", text="Hello"), "Approve")
    until(lambda: "I will try again in 60 seconds" in chat.last.text, explain=chat.sayso.explain)
    assert (30 < seconds_to_next_try() <= 60, len(typefully.posts)) == (True, 1)
    assert (hurried(chat), len(typefully.drafts)) == ("succeeded", 1)
    assert chat.last.text.startswith("Note saved")

    in_an_hour = {"X-RateLimit-SocialSet-Remaining": 0, "X-RateLimit-SocialSet-Reset": int(time.time()) + 3600}
    typefully.faults.append(refuse(429, in_an_hour))
    chat.tap(chat.ask("typefully", "propose_draft", account="work", x=["Hello"]), "Approve")
    assert "over its limit just now. Please ask again in 60 minutes." in chat.last.text
    assert (chat.rows("attempts")[-1].state, len(typefully.posts)) == ("failed_safe", 3)


@every_mode
def test_a_service_that_cannot_be_reached_is_a_safe_failure(chat, typefully, mode):
    shown = preview(chat, mode)
    typefully.down()
    try:
        chat.press(shown, "Approve")
        assert (hurried(chat), "could not be reached" in chat.last.text) == ("failed_safe", True)
    finally:
        typefully.up()


@every_mode
@pytest.mark.parametrize("fault", [save_then(), save_then(502), save_then(201)], ids=["dropped", "502", "unreadable"])
def test_saved_but_not_confirmed(chat, typefully, mode, fault):
    typefully.faults.append(fault)
    chat.press(preview(chat, mode), "Approve")
    assert hurried(chat) == {"key": "succeeded", "lookup": "succeeded", "operator": "outcome_unknown"}[mode]
    assert (len(typefully.drafts), len(typefully.posts)) == (1, 2 if mode == "key" else 1)
    titles = [message.text.partition("\n")[0] for message in chat.messages]
    assert titles == {"key": ["Note saved"], "lookup": [UNKNOWN, "Typefully draft saved"], "operator": [UNKNOWN]}[mode]


@every_mode
def test_an_error_that_saved_nothing_is_still_not_called_safe(chat, typefully, mode):
    typefully.faults += [refuse(500), refuse(401)] * 3
    chat.press(preview(chat, mode), "Approve")
    assert (hurried(chat), typefully.drafts) == ("outcome_unknown", [])
    assert len(typefully.posts) == (5 if mode == "key" else 1)
    assert (chat.last.text.startswith(UNKNOWN), chat.last.buttons) == (True, {})


def test_lookups_come_after_5_30_and_300_seconds_page_the_list_and_survive_throttling(sayso, chat, typefully):
    typefully.faults.append(save_then())
    typefully.read_faults += [refuse(429), refuse(500)]
    chat.tap(preview(chat, "lookup"), "Approve")
    assert "Look in your Typefully drafts" in chat.last.text
    for _ in range(70):
        typefully.add()
    waits = []
    for tries in (1, 2, 3):
        attempt = until(lambda n=tries: [a for a in chat.rows("attempts") if (a.tries, a.lease_owner) == (n, None)])[0]
        waits.append(round((attempt.due_at - attempt.finished_at).total_seconds()))
        sayso.sql(
            "UPDATE attempts SET finished_at = finished_at - (due_at - now()), due_at = now() WHERE id = %s", attempt.id
        )
    assert (waits, hurried(chat), len(typefully.posts)) == ([5, 30, 300], "succeeded", 1)


def test_lookups_that_a_fast_clock_timed_come_to_an_end(sayso, chat, typefully):
    typefully.faults.append(refuse(500))
    chat.tap(preview(chat, "lookup"), "Approve")
    ahead = "finished_at = finished_at + '2 hours', due_at = due_at + '2 hours'"
    sayso.sql(f"UPDATE attempts SET {ahead} WHERE chat_id = %s", chat.id)
    until(lambda: chat.rows("attempts")[0].due_at is None, explain=sayso.explain)
    assert (chat.rows("attempts")[0].state, len(typefully.posts)) == ("outcome_unknown", 1)


BEFORE_MARK = "AFTER UPDATE OF lease_generation ON attempts FOR EACH ROW"
AFTER_MARK = "AFTER UPDATE OF dispatched_at ON attempts FOR EACH ROW"
BEFORE_RESULT = "AFTER INSERT ON outbox FOR EACH ROW"
# For each mode: the state that it comes to rest in, and the drafts that then exist.
SAVED = {"key": ("succeeded", 1), "lookup": ("succeeded", 1), "operator": ("outcome_unknown", 1)}
NEVER_SENT = {"key": ("succeeded", 1), "lookup": ("outcome_unknown", 0), "operator": ("outcome_unknown", 0)}


@every_mode
@pytest.mark.parametrize(
    ("point", "expected"),
    [(BEFORE_MARK, dict.fromkeys(MODES, ("succeeded", 1))), (AFTER_MARK, NEVER_SENT), (BEFORE_RESULT, SAVED)],
    ids=["before the mark", "between the mark and the request", "between the reply and the result"],
)
def test_the_executor_is_killed(sayso, chat, typefully, mode, point, expected):
    shown = preview(chat, mode)
    with tripwire(sayso, point) as wire:
        chat.press(shown, "Approve")
        wire.wait()
        sayso.kill("executor")
        if point == BEFORE_RESULT:
            wire.abort()
    assert (hurried(chat), len(typefully.drafts)) == expected[mode]


@every_mode
@pytest.mark.parametrize("saves_first", [True, False], ids=["after saving", "and the service saves late"])
def test_the_executor_is_killed_while_it_waits_for_the_service(sayso, chat, typefully, mode, saves_first):
    typefully.faults.append(late(gate := Gate(), saves_first=saves_first))
    chat.press(preview(chat, mode), "Approve")
    gate.wait_for_call()
    sayso.kill("executor")
    chat.settle()
    gate.release()
    until(lambda: typefully.drafts)
    assert (hurried(chat), len(typefully.drafts)) == SAVED[mode]


def test_authority_is_checked_at_the_mark_and_its_loss_after_the_mark_is_not_called_safe(sayso, chat, typefully):
    shown = preview(chat, "lookup")
    with trigger(sayso, BEFORE_MARK, f"UPDATE people SET active = false WHERE id = {chat.person_id}"):
        chat.press(shown, "Approve")
        assert (hurried(chat), typefully.posts) == ("failed_safe", [])
    other = sayso.person()
    shown = preview(other, "key")
    typefully.faults.append(save_then())
    with trigger(sayso, AFTER_MARK, f"UPDATE people SET active = false WHERE id = {other.person_id}"):
        other.press(shown, "Approve")
        assert (hurried(other), len(typefully.posts)) == ("outcome_unknown", 1)


@pytest.mark.parametrize(
    ("flag", "told"), [("--happened", "it went through"), ("--did-not-happen", "did not go through")]
)
def test_an_admin_settles_an_unknown_outcome(sayso, chat, typefully, flag, told):
    typefully.faults.append(refuse(500))
    chat.tap(preview(chat, "operator"), "Approve")
    [listed] = [a for a in json.loads(sayso.cli("attempt", "list", "--json")) if a["person"] == chat.name]
    assert (listed["state"], listed["plugin"]) == ("outcome_unknown", "notes")
    assert chat.last.literals[-1] in sayso.cli("attempt", "show", listed["id"])
    sayso.cli("attempt", "resolve", listed["id"], flag)
    assert told in chat.settle().text
    assert (chat.rows("attempts")[0].state, len(typefully.posts)) == ("manually_resolved", 1)
    assert sayso.sql("SELECT action FROM audit WHERE person_id = %s ORDER BY id", chat.person_id)[-1] == (
        "attempt.manually_resolved",
    )
    [opposite] = {"--happened", "--did-not-happen"} - {flag}
    again = sayso.command("attempt", "resolve", listed["id"], opposite)
    assert (again.returncode, "opposite finding" in again.stderr) == (1, True)


def test_a_stalled_service_that_fills_the_executor_does_not_delay_a_todo(sayso, chat, typefully):
    gate, waiting = Gate(), sayso.person()
    typefully.faults += [late(gate, saves_first=False)] * 55
    for shown in [preview(waiting, "operator") for _ in range(55)]:
        waiting.press(shown, "Approve")
    until(lambda: gate.arrivals == 50)
    chat.add("call Jane")
    assert (len(chat.todos()), typefully.drafts) == (1, [])
    gate.release()
    waiting.settle()
    assert len(typefully.drafts) == 55


def test_an_errand_stops_at_an_unknown_outcome_and_never_repeats_that_step(chat, typefully):
    typefully.faults.append(refuse(500))
    post = propose("notes", "blind", text="Hello")
    chat.tap(chat.say(f"post it, and more for {chat.name}", in_steps(post.but(more=True), post)), "Approve")
    assert (UNKNOWN in chat.messages[-2].text, len(chat.model.requests_about(chat.name))) == (True, 2)
    chat.tap(chat.last, "Go on anyway")
    assert "may or may not" in chat.model.requests_about(chat.name)[-1].last_user_text
    assert (len(chat.rows("proposals")), len(typefully.posts)) == (1, 1)
