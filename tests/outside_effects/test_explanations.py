"""When an outside action goes wrong, its person is told what it was, and an admin is told why."""

import pytest

from sayso_executor import endings, steps
from sayso_shared.admin.attempt_reasons import explain
from sayso_shared.admin.attempts import list_attempts
from sayso_shared.admin.settling import resolve_attempt
from sayso_shared.db.tables import attempts
from tests.fakes.model_scripts import propose
from tests.fakes.typefully import refuse, save_then
from tests.kit.web import WebChat
from tests.outside_effects.test_recovery import UNKNOWN, hurried

WORDS = "<b>xylophone</b> /start https://example.com"


def approve(chat):
    chat.tap(chat.ask("typefully", "propose_draft", account="work", x=[WORDS]), "Approve")


def listed(chat):
    with chat.sayso.engine.begin() as connection:
        [attempt] = list_attempts(connection, attempts.c.chat_id == chat.id)
    return attempt


def resolve(chat):
    with chat.sayso.engine.begin() as connection:
        resolve_attempt(connection, listed(chat)["id"], happened=False)
    return chat.settle()


def test_an_admin_has_a_reason_for_every_code_that_the_executor_stores():
    assert [code for code in (*endings.REASONS, *steps.CODES.values()) if not explain({"code": code})] == []


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (refuse(401), "refused it. The service responded with HTTP 401. Check the plugin's key"),
        (refuse(429), "too busy"),
        (refuse(500), "may have acted. The service responded with HTTP 500."),
    ],
)
def test_an_admin_is_told_why_even_after_lookups_and_sees_no_words(sayso, chat, typefully, fault, reason):
    typefully.faults += [fault] * 5
    chat.press(chat.ask("typefully", "propose_draft", account="work", x=[WORDS]), "Approve")
    hurried(chat)
    assert reason in listed(chat)["reason"]
    assert "xylophone" not in str(listed(chat))


def test_the_person_sees_their_words_inert_when_it_is_unknown_and_when_a_lookup_settles_it(chat, typefully):
    typefully.faults.append(save_then())
    approve(chat)
    assert listed(chat)["reason"] == "The request was sent, and no response came."
    assert hurried(chat) == "succeeded"
    assert [WORDS in message.literals for message in chat.messages] == [True, True]


@pytest.mark.parametrize(
    ("loss", "shown"),
    [
        ("SELECT %s::int", WORDS),
        ("UPDATE proposals SET preview = NULL WHERE chat_id = %s", f'["{WORDS}"]'),
        ("UPDATE proposals SET payload = '{', preview = '7' WHERE chat_id = %s", "typefully.propose_draft"),
        ("DELETE FROM proposals WHERE chat_id = %s", "typefully.propose_draft"),
    ],
    ids=["with its preview", "from release 0.2.0", "unreadable", "after retention"],
)
def test_the_person_sees_what_an_admin_has_settled(sayso, chat, typefully, loss, shown):
    typefully.faults.append(refuse(500))
    approve(chat)
    sayso.sql(loss, chat.id)
    assert shown in resolve(chat).literals
    assert "xylophone" not in str(sayso.sql("SELECT details FROM audit"))


def test_on_the_web_the_words_are_shown_as_text(sayso, typefully):
    web = WebChat(sayso).sign_in()
    typefully.faults.append(refuse(500))
    web.tap(web.say("draft it", propose("typefully", "propose_draft", account="work", x=[WORDS])), "Approve")
    for message in (web.wait_for(UNKNOWN), resolve(web)):
        assert (WORDS in message.lines, {"a", "b"} & message.tags) == (True, set())


def test_the_command_line_finds_an_attempt_by_a_quoted_reference(sayso, chat, typefully):
    typefully.faults.append(refuse(401))
    approve(chat)
    attempt = listed(chat)
    shown = sayso.cli("attempt", "show", "Ref", attempt["reference"][4:].upper())
    assert (str(attempt["id"]) in shown, "HTTP 401" in shown, "xylophone" in shown) == (True, True, False)
