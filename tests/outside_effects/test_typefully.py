"""From a request to one private, unscheduled draft."""

import json

import pytest

from sayso.testing import Host, reply
from sayso_notifier.giving_up import INCOMPLETE, MISSING
from sayso_plugins.typefully import plugin
from tests.fakes.model_scripts import propose
from tests.fakes.server import answer
from tests.fakes.telegram_faults import TAKE_THEN_DROP, refuse


def draft(chat, **input):
    return chat.ask("typefully", "propose_draft", **input)


def test_a_thread_is_shown_in_full_and_saved_once_as_a_private_draft(chat, typefully):
    preview = draft(chat, account="@WORK", title="Launch", x=["One\n\nline two", "Two <b>"])
    assert preview.text.startswith(
        "Typefully draft\nAccount: work (social set 45)\nTitle: Launch\nX 1/2: One\n\nline two\nX 2/2: Two <b>\n"
    )
    assert (typefully.posts, next(iter(preview.buttons))) == ([], "Approve Typefully draft")
    chat.tap(preview, "Approve")
    [saved], [attempt] = typefully.drafts, chat.rows("attempts")
    assert typefully.posts == [
        {
            "platforms": {"x": {"enabled": True, "posts": [{"text": "One\n\nline two"}, {"text": "Two <b>"}]}},
            "scratchpad_text": f"ref {attempt.id.hex[-16:]}",
            "share": False,
            "draft_title": "Launch",
        }
    ]
    assert chat.last.text == f"Typefully draft saved\nAccount: work\nLink: {saved['private_url']}"
    assert attempt.receipt == {"reference": str(saved["id"])}


@pytest.mark.parametrize(("fault", "times"), [(refuse(400, "Bad Request: no"), 1), (TAKE_THEN_DROP, 2)])
def test_a_long_preview_that_loses_a_part_cannot_be_approved(chat, fault, times):
    posts = [f"{number} " + "word " * 50 for number in range(20)]
    chat.telegram.fail("sendMessage", fault, chat=chat.user_id, times=times)
    draft(chat, account="work", x=posts)
    *_, last_part, notice = chat.messages
    assert (last_part.text.endswith(INCOMPLETE), notice.text) == (True, MISSING.text)
    assert not any(message.buttons for message in chat.messages)
    assert draft(chat, account="work", x=posts).button("Approve")


def test_the_account_and_platforms_are_asked_for_with_buttons(chat, typefully):
    question = draft(chat, posts=["We ship on Friday"])
    assert list(question.buttons) == ["work", "Personal", "Discard draft"]
    chat.tap(question, "Personal")
    chat.tap(chat.last, "X and LinkedIn")
    assert "X: We ship on Friday\nLinkedIn: We ship on Friday" in chat.last.text
    chat.tap(chat.last, "Approve")
    assert [(saved["social_set_id"], bool(saved["platforms"]["linkedin"])) for saved in typefully.drafts] == [
        (46, True)
    ]


@pytest.mark.parametrize(
    ("input", "cause"),
    [
        ({"x": ["ok", "x" * 281]}, "Post 2 counts 281 characters, and X takes 280."),
        ({"x": ["語" * 141]}, "counts 282"),
        ({"linkedin": ["x" * 3001]}, "LinkedIn takes 3000"),
        ({"linkedin": ["one", "two"]}, "one post, not a thread"),
        ({"x": ["pay \u202e001"]}, "text-direction mark"),
        ({"x": ["fine"], "account": "nobody"}, "don't know that account"),
    ],
)
def test_each_platforms_rules_are_checked_before_the_preview(chat, input, cause):
    assert cause in draft(chat, **{"account": "work"} | input).text
    assert chat.rows("proposals") == []


@pytest.mark.parametrize(
    ("piece", "length"),
    [
        ("https://example.com/" + "y" * 99, 23),
        ("(https://example.com).", 26),
        *((emoji, 2) for emoji in ("👨\u200d👩\u200d👧", "👍🏽", "🇩🇪", "1\ufe0f\u20e3", "©\ufe0f", "❤\ufe0f\u200d🔥")),
        ("e\u0301", 1),
        ("\u0915\u094d\u200d\u0937", 4),
    ],
)
def test_x_counts_links_emoji_and_accents_as_it_does(piece, length):
    host = Host(plugin, settings={"accounts": {"work": 45}})
    assert f"counts {281 + length} " in host.question("propose_draft", x=[f"{'x' * 280} {piece}"]).text


@pytest.mark.parametrize("status", [302, 409, 500])
def test_an_error_whose_body_has_an_id_is_not_a_saved_draft(status):
    host = Host(plugin, settings={"accounts": {"work": 45}}, http=lambda _: reply({"id": 7}, status))
    assert host.approve(host.preview("propose_draft", x=["Hello"])).state == "outcome_unknown"


def test_a_long_draft_is_shown_over_several_messages_with_the_buttons_on_the_last(chat, typefully):
    thread, article = [f"{n:02} " + "x" * 270 for n in range(50)], "😀" * 3000
    draft(chat, account="work", x=thread, linkedin=[article])
    assert [bool(message.buttons) for message in chat.messages] == [False] * (len(chat.messages) - 1) + [True]
    assert "".join(thread) + article in "".join(part for message in chat.messages for part in message.literals)
    chat.tap(chat.last, "Approve")
    assert len(typefully.drafts) == 1


def test_a_draft_can_be_revised(chat, typefully):
    first = draft(chat, account="work", x=["First try"])
    chat.tap(chat.say("shorter, please", propose("typefully", "propose_draft", x=["Short"]), reply_to=first), "Approve")
    chat.tap(first, "Approve")
    assert [post["platforms"]["x"]["posts"] for post in typefully.posts] == [[{"text": "Short"}]]


@pytest.mark.parametrize("field", ["publish_at", "plan_at", "share"])
def test_it_cannot_be_made_to_publish_schedule_or_share(chat, field):
    assert draft(chat, account="work", x=["Now"], **{field: "now"}).button("Try again")


@pytest.mark.parametrize(
    ("echo", "shown", "hidden"),
    [
        ({"private_url": "https://evil.example/?d=1"}, "Account: work", "evil"),
        ({"publish_state": "in_progress"}, "no longer just a private draft", "differs"),
        ({"platforms": {}}, "differs from the preview", "no longer"),
        ({"draft_title": "Another"}, "differs from the preview", "no longer"),
    ],
)
def test_an_odd_echo_is_still_a_success_and_is_reported(chat, typefully, echo, shown, hidden):
    typefully.faults.append(lambda save, _: answer(201, json.loads(save()[0].partition(b"\r\n\r\n")[2]) | echo))
    chat.tap(draft(chat, account="work", title="Hi", x=["Hello"]), "Approve")
    assert chat.last.text.startswith("Typefully draft saved")
    assert (shown in chat.last.text, hidden in chat.last.text, len(typefully.posts)) == (True, False, 1)


def test_it_is_absent_until_it_is_configured(shared_sayso):
    chat = shared_sayso.person()
    assert draft(chat, account="work", x=["Hello"]).button("Try again")
    assert "typefully" not in str(chat.model.requests[-1].body).lower()


def test_a_first_todo_sends_the_model_at_most_4500_bytes_with_every_plugin_on(chat):
    chat.propose("send invoice 100000 to the accountant")
    requests = chat.model.requests_about("invoice 100000")
    assert all(f"- {plugin} (" in requests[0].system for plugin in ("todo", "reminder", "agenda", "typefully"))
    assert sum(request.size for request in requests) <= 4500
