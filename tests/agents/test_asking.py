"""What comes of an agent's call: a rejection, an answer, or a preview that only its person's tap carries out."""

from concurrent.futures import ThreadPoolExecutor

from sayso_shared.people.people import set_active
from tests.kit.rules import hears, refer
from tests.team.test_inbox import DIGEST_NOW

AGE = "UPDATE attempts SET finished_at = now() - interval '121 seconds' WHERE person_id = %s"


def test_a_write_waits_for_the_tap_and_is_done_once_with_no_turn(chat, agent_of):
    agent, own = agent_of(chat, "todo", "agenda.list"), chat.propose("call Jane")
    before = len(chat.model.requests), chat.sayso.sql("SELECT revision FROM chats WHERE person_id = %s", chat.person_id)
    with ThreadPoolExecutor(4) as pool:
        sent = list(pool.map(lambda n: agent.add("ship it", reason=f"CI is\ngreen {n}", merge=True), range(4)))
    assert len({each["id"] for each in sent}) == 1
    assert sorted(each["replayed"] for each in sent) == [False, True, True, True]
    preview = hears(chat, "ship it", "Approve")
    assert f"Asked by agent: {agent.name}" in preview.text
    assert "The agent's reason, in its own words\nCI is green" in preview.text
    assert (sent[0]["state"], chat.todos()) == ("pending", [])

    chat.tap(preview, "Approve")
    chat.tap(preview, "Approve")
    done = agent.end(sent[0])
    assert done["state"] == "succeeded"
    assert ["Task", "#1 ship it"] in done["result"]["lines"]
    assert agent.add("ship it", merge=True) == done | {"replayed": True}
    assert agent.send("DELETE", f"/{done['id']}").json()["state"] == "succeeded"
    assert len(chat.todos()) == 1
    reads = [agent.ask("agenda.list", {}, merge=True) for _ in range(2)]
    assert reads[0]["id"] != reads[1]["id"]
    assert "ship it" in str(reads[0]["result"])
    after = len(chat.model.requests), chat.sayso.sql("SELECT revision FROM chats WHERE person_id = %s", chat.person_id)
    assert after == before
    assert not any("ship it" in str(sight) for sight in chat.sayso.sql("SELECT sight FROM outbox"))

    chat.sayso.sql(AGE, chat.person_id)
    assert agent.add("ship it", merge=True)["id"] != done["id"]
    chat.tap(own, "Approve")
    assert len(chat.todos()) == 2


def test_the_same_write_is_new_once_the_agent_has_gone_on_to_another_or_taken_it_back(chat, agent_of):
    agent = agent_of(chat, "todo", "agenda.list")
    first, preview = agent.show("open the valve", merge=True)
    agent.add("sent beside it", merge=True)
    chat.tap(preview, "Approve")
    assert agent.end(first)["state"] == agent.ask("agenda.list", {})["state"] == "succeeded"
    assert agent.add("open the valve", merge=True)["id"] == first["id"]

    agent.add("close the valve", merge=True)
    again = agent.add("open the valve", merge=True)
    assert (again["state"], again["replayed"]) == ("pending", False)
    assert agent.add("open the valve", merge=True)["id"] == again["id"]

    agent.send("DELETE", f"/{again['id']}")
    assert agent.add("open the valve", merge=True)["state"] == "pending"


def test_bad_input_is_named_and_never_troubles_the_person(chat, agent_of):
    agent, good = agent_of(chat, "todo", "team", "agenda.list"), {"description": "a", "date": "2031-05-20"}
    for field, input, reason in [
        ("description", {"date": "2031-05-20"}, ""),
        ("description", good | {"description": 5}, ""),
        ("description", good | {"description": "a\u202eb"}, ""),
        ("date", good | {"date": "soon"}, ""),
        ("colour", good | {"colour": "red"}, ""),
        ("reason", good, "a\u202eb"),
    ]:
        assert agent.ask("todo.propose_create", input, reason=reason).get("field") == field, input
    assert agent.ask("agenda.list", {"colour": "red"})["field"] == "colour"
    assert "64 bits" in agent.ask("agenda.list", {"page": 2**70})["message"]
    for target in ("agenda.propose_delete", "team.propose_take_todo", "nothing.at_all"):
        assert agent.ask(target, {})["error"] == "not_allowed"
    chat.sayso.sql("UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s", chat.person_id)
    assert agent.add("a")["error"] == "not_allowed"
    assert chat.rows("outbox") == []


def test_an_agent_with_only_lists_adds_what_its_person_may_and_is_told_how_to_mend_a_call(chat, agent_of):
    reader, writer = agent_of(chat, "lists"), agent_of(chat, "lists.propose_add")

    def add(agent, name, **item):
        return agent.ask("lists.propose_add", {"items": [{"description": "milk"} | item], "list": name})

    asked = add(writer, "Shopping")
    chat.tap(hears(chat, "milk", "Approve"), "Approve")
    assert writer.end(asked)["state"] == "succeeded"
    assert add(writer, "Shopping", important="yes")["message"] == "The field “items.1.important” must be true or false."
    assert "Shopping" not in add(writer, "groceries")["message"]
    assert "for “Shopping”" in add(reader, "groceries")["message"]

    chat.sayso.sql("UPDATE people SET revoked = '{reminder:create:self}' WHERE id = %s", chat.person_id)
    assert add(writer, "Shopping", date="2031-05-20", time="09:00")["error"] == "refused"


def test_each_way_of_ending_reaches_the_agent_and_does_nothing(chat, agent_of):
    agent = agent_of(chat, "todo")
    asked, preview = agent.show("first")
    chat.tap(preview, "Decline")
    assert agent.end(asked)["state"] == "declined"
    chat.tap(hears(chat, "Request declined", "Give a reason"), "Give a reason")
    chat.say("not on a Friday")
    assert agent.read(asked)["reason"] == "not on a Friday"

    asked, preview = agent.show("explained")
    chat.tap(preview, "Say why not")
    assert "writing their reason" in agent.read(asked)["message"]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(agent.end, asked)
        chat.say("ask Ben first")
        assert (waiting.result()["state"], waiting.result()["reason"]) == ("declined", "ask Ben first")

    asked, preview = agent.show("second")
    chat.sayso.sql("UPDATE requests SET expires_at = now(), due_at = now() WHERE id = %s", asked["id"])
    chat.sayso.sql("NOTIFY sayso_requests")
    assert agent.end(asked)["state"] == "expired"

    asked, preview = agent.show("third")
    assert agent_of(chat, "todo").send("DELETE", f"/{asked['id']}").status_code == 404
    assert agent.send("DELETE", f"/{asked['id']}").json()["state"] == "withdrawn"
    chat.tap(preview, "Approve")

    asked, preview = agent.show("fourth")
    chat.tap(hears(chat, "Request withdrawn", "Stop this agent"), "Stop this agent")
    hears(chat, "The agent has been stopped")
    chat.tap(preview, "Approve")
    assert agent.send("GET", f"/{asked['id']}").status_code == 401
    assert chat.todos() == []


def test_a_preview_from_the_inbox_is_the_same_and_authority_is_checked_again(chat, agent_of):
    agent = agent_of(chat, "todo", "agenda")
    asked, first = agent.show("again", reason="why not")
    chat.tap(chat.say("/inbox"), "Open")
    second = hears(chat, "again", "Approve")
    assert (second.text, chat.current(first).button("Approve")) == (first.text, None)
    chat.tap(second, "Approve")
    assert agent.end(asked)["state"] == "succeeded"

    asked = agent.ask("agenda.propose_delete", {"todo": "1"})
    preview = hears(chat, "#1 again", "Approve")
    chat.tap(chat.ask("agenda", "propose_change", todo="1", description="changed"), "Approve")
    chat.tap(preview, "Approve")
    failed = agent.end(asked)
    assert (failed["state"], "has changed" in failed["message"], "result" in failed) == ("failed_safe", True, False)

    asked, preview = agent.show("off the list")
    chat.sayso.sql("UPDATE agents SET allowed = '{agenda}' WHERE id = %s", agent.id)
    chat.tap(preview, "Approve")
    assert agent.end(asked)["state"] == "withdrawn"
    assert len(chat.todos()) == 1


def test_an_agent_has_at_most_twenty_open_even_in_a_race(chat, agent_of):
    agent = agent_of(chat, "todo", "agenda.list")
    with ThreadPoolExecutor(4) as pool:
        sent = list(pool.map(lambda n: agent.add(f"todo {n}"), range(23)))
    assert [each["error"] for each in sent if "error" in each] == ["too_many_open"] * 3
    assert agent.add("todo 0", merge=True)["replayed"]
    assert agent.ask("agenda.list", {})["state"] == "succeeded"

    # Withdrawing makes no room for another preview, until the withdrawn one is ten minutes old.
    withdrawn = next(each["id"] for each in sent if "id" in each)
    assert agent.send("DELETE", f"/{withdrawn}").json()["state"] == "withdrawn"
    assert agent.add("one more")["error"] == "too_many_open"
    chat.sayso.sql("UPDATE requests SET created_at = now() - interval '10 minutes' WHERE id = %s", withdrawn)
    assert agent.add("one more")["state"] == "pending"


def test_rules_for_a_second_approval_apply(sayso, chat, agent_of, require):
    boss, agent = sayso.person(), agent_of(chat, "team")
    require("team", boss.name)

    def ask(description):
        asked = agent.ask(
            "team.propose_hand_over", {"person": boss.name, "description": description, "date": "2031-05-20"}
        )
        preview = hears(chat, description, "Approve")
        assert "a second person has to approve" in preview.text
        refer(chat, preview)
        assert agent.read(asked)["state"] == "pending"
        return asked, hears(boss, description, "Approve")

    asked, copy = ask("taken back")
    assert f"Asked by agent: {agent.name}" in copy.text
    assert not copy.button("Stop")
    assert agent.send("DELETE", f"/{asked['id']}").json()["state"] == "withdrawn"
    asked, copy = ask("turned down")
    boss.tap(copy, "Decline")
    assert agent.end(asked)["state"] == "declined"
    asked, copy = ask("let through")
    boss.tap(copy, "Approve")
    assert agent.end(asked)["state"] == "succeeded"
    assert len(chat.rows("attempts")) == 1


def test_the_digest_names_the_agent_and_disabling_its_person_ends_it_for_good(sayso, chat, agent_of):
    agent = agent_of(chat, "todo")
    asked, preview = agent.show("water the plants")
    sayso.sql(DIGEST_NOW, [chat.person_id])
    assert f"Agent's request: Todo: water the plants (from {agent.name}," in hears(chat, "Your inbox").text

    for active in (False, True):
        with sayso.engine.begin() as connection:
            set_active(connection, chat.person_id, active)
    chat.tap(preview, "Approve")
    assert chat.todos() == []
    assert agent.send("GET", f"/{asked['id']}").status_code == 401
    assert ("request.void",) in sayso.sql("SELECT action FROM audit WHERE person_id = %s", chat.person_id)


def test_a_refusal_tells_nothing_of_todos_to_an_agent_that_may_not_read_them(chat, agent_of):
    for description in ("see the doctor", "pay the doctor"):
        chat.add(description)
    writer, reader = agent_of(chat, "agenda.propose_reopen", "agenda.propose_delete"), agent_of(chat, "agenda")
    guesses = [("propose_delete", "doctor"), ("propose_delete", "lawyer"), ("propose_reopen", "#1")]

    def hear(agent):
        return {str(agent.ask(f"agenda.{action}", {"todo": words})) for action, words in guesses}

    [told] = hear(writer)
    assert "may not read" in told
    assert len(hear(reader)) == 3
    assert writer.ask("agenda.propose_delete", {})["field"] == "todo"
    assert writer.ask("agenda.propose_delete", {"todo": "#1"})["state"] == "pending"


def test_a_refusal_tells_nothing_of_lists_to_an_agent_that_may_not_read_them(sayso, chat, agent_of):
    ben = sayso.person()
    ben.tap(ben.ask("lists", "propose_add", items=[{"description": "call"}], list="Divorce lawyer"), "Approve")
    sayso.sql("SELECT join_list(id, %s) FROM lists WHERE person_id = %s", chat.person_id, ben.person_id)
    guesses = [
        ("lists.propose_add", {"items": [{"description": "a"}], "list": "divorce"}),
        ("lists.propose_rename", {"list": "divorce lawyers", "name": "b"}),
        ("lists.propose_rename", {"list": "gifts", "name": "b"}),
        ("team.propose_share", {"list": "divorce lawyer", "person": ben.name}),
        ("agenda.propose_complete", {"in_list": "lawyer"}),
    ]
    writer = agent_of(chat, *(target for target, _ in guesses))
    [told] = {writer.ask(*guess)["message"] for guess in guesses}
    assert "may not read" in told
    assert "Divorce" not in agent_of(chat, "agenda").ask(*guesses[-1])["message"]
    assert "Divorce" in agent_of(chat, "agenda", "lists.show").ask(*guesses[-1])["message"]


def test_a_wait_ends_when_the_person_gives_no_reason_after_all(chat, agent_of):
    agent = agent_of(chat, "todo")
    asked, preview = agent.show("unexplained")
    chat.tap(preview, "Say why not")
    question = hears(chat, "What is your reason?", "Give no reason")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(agent.end, asked)
        assert "writing their reason" in agent.read(asked, wait=0.1)["message"]
        chat.tap(question, "Give no reason")
        assert waiting.result()["message"] == "A person has declined it. Nothing was done."
