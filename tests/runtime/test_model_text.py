"""A model's own words come through as plain text, and never as a result."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso_notifier.channels.telegram.rendering import render
from sayso_runtime.model.markdown import as_plain_text
from sayso_runtime.model.quoting import without_results
from sayso_shared.chat.messages import Message

TITLES = ["Todo created", "Reminder set", "Done", ""]


def shown(text):
    return without_results(as_plain_text(text), TITLES)


@pytest.mark.parametrize(
    "text",
    [
        "Do you want the reminder set for 9am or 9pm?",
        "You have a reminder set for Friday. The todo created before it is #3.",
        "Done with that one? Gern geschehen! 不客气。",
        "2*3*4 is 24, snake_case_name stays, and so does <b>this</b> & #3.",
        "Task: Call Jane\nDate: Friday",
    ],
)
def test_a_question_or_remark_comes_through_as_it_is(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("## ✅ Todos created", ""),
        ("**Reminder set** for 9am. Anything else?", "Anything else?"),
        ("Sure, Todo created for Friday.\nBye.", "Bye."),
        ("Todo created, okay?", "todo created, okay?"),
    ],
)
def test_only_the_sentence_that_imitates_a_result_is_left_out(text, left):
    assert shown(text) == left


@given(st.lists(st.sampled_from(["Todo", "&#84;odo", "To\u030ado", "created", " ", "\t", "**", "\n", "? ", ". ", "x"])))
def test_no_spelling_reaches_telegram_as_the_title_of_a_todo(pieces):
    assert "Todo created" not in render(Message(quote=shown("".join(pieces))))["text"]


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("# Plan\n\n**Bold**, _slanted_ and `/list`", "Plan\n\nBold, slanted and /list"),
        ("* milk\n  - oat\n* tea\n\n3. rent\n4. vet", "• milk\n  • oat\n• tea\n\n3. rent\n4. vet"),
        ("[bank.example](https://evil.example/a)", "bank.example (https://evil.example/a)"),
        ("<https://a.example> ![](https://b.example/c.png)", "https://a.example (https://b.example/c.png)"),
        ("[a\u202e](https://b.example)", "a (https://b.example)"),
        ("|Task|Day|\n|-|-|\n|Rent|Monday|", "Task · Day\nRent · Monday"),
        ("```sh\nls *.py\n```\n\n---\n\n> ~~no~~", "ls *.py\n\nn\u0336o\u0336"),
    ],
)
def test_markdown_becomes_plain_text_with_every_address_in_sight(markdown, plain):
    assert as_plain_text(markdown) == plain


@pytest.mark.parametrize(
    "markdown",
    [
        "[" * 16_000 + "*a*",
        "*" * 4000 + "a" + "*" * 4000,
        "~~a " * 50 + "b~~ " * 50 + "c",
        ">" * 200 + " a",
        "- " * 15 + "a",
    ],
    ids=["brackets", "emphasis", "strokes", "quotes", "lists"],
)
def test_markdown_past_its_limits_is_shown_as_it_was_written(markdown):
    assert as_plain_text(markdown + "\u202e") == markdown


def test_a_word_is_struck_through_only_once():
    assert as_plain_text("~~a ~~b~~ c~~") == as_plain_text("~~a b c~~")
