"""From Telegram's shapes to Sayso's few kinds of input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.updates import Sent, read_update
from sayso_shared.chat.inputs import LONGEST_TEXT, SlashCommand, Text, Unsupported

PERSON = {"chat": {"id": 1, "type": "private"}, "from": {"id": 1, "is_bot": False}}
PHOTO = [{"file_id": "f", "width": 4, "height": 3}]
URL = "https://example.com/a"


def read(kind="message", update_id=1, **fields):
    return read_update({"update_id": update_id, kind: PERSON | fields}, Bot(7, "bot"))


def link(offset, length):
    return {"type": "text_link", "offset": offset, "length": length, "url": URL}


def paragraph(text):
    return {"type": "paragraph", "text": text}


def test_a_hidden_link_keeps_its_address_wherever_the_words_stand():
    words, entities = "😀 read this, then that", [link(8, 4), link(19, 4)]
    spelled_out = f"😀 read this ({URL}), then that ({URL})"
    assert read(text=words, entities=entities).body == Text(spelled_out)
    assert read(photo=PHOTO, caption=words, caption_entities=entities).body.caption == spelled_out
    assert read(text="see", reply_to_message={"text": words, "entities": entities}).body.excerpt == spelled_out


def test_addresses_never_push_words_out():
    words = "x" * LONGEST_TEXT
    assert read(text=words, entities=[link(0, 1)]).body == Text(words)


def test_a_rich_message_is_read_in_order_and_is_data_when_forwarded():
    blocks = [
        {"type": "heading", "size": 1, "text": "Trip"},
        paragraph(["Book ", {"type": "url", "text": {"type": "bold", "text": "here"}, "url": URL}]),
        {"type": "divider"},
        {"type": "list", "items": [{"label": "1.", "blocks": [paragraph("Pack")]}]},
        {"type": "table", "cells": [[{"text": "Out"}, {"text": "Friday"}]]},
        {"type": "photo", "photo": PHOTO, "caption": {"text": "The hotel"}},
    ]
    words = f"Trip\nBook here ({URL})\n1.\nPack\nOut\nFriday\nThe hotel"
    assert read(rich_message={"blocks": blocks}).body == Text(words)
    assert read(rich_message={"blocks": blocks}, forward_origin={}).body == Text("", excerpt=words)


@pytest.mark.parametrize(
    "content",
    [
        {"invoice": {}},
        {"giveaway": {}},
        {"invented_next_year": {}},
        {"video": {}, "caption": " "},
        {"rich_message": {"blocks": [{"type": "divider"}]}},
    ],
    ids=lambda content: next(iter(content)),
)
def test_whatever_cannot_be_read_whole_gets_a_reply(content):
    assert read(**content).body == Unsupported("other")


def test_a_files_caption_is_the_message_unless_it_is_forwarded():
    assert read(video={}, caption="Remind me").body == Text("Remind me", is_caption=True)
    assert read(document={}, caption="/done 1", forward_origin={}).body == Text("", "/done 1", is_caption=True)


def test_a_message_over_the_limit_is_called_too_long():
    assert read(rich_message={"blocks": [paragraph("x" * (LONGEST_TEXT + 1))]}).body == Unsupported("long")


def test_notices_bots_and_a_moving_live_location_get_none():
    assert read(forum_topic_created={}) is None
    assert read(text="hi", **{"from": {"id": 1, "is_bot": True}}) is None
    assert read("edited_message", location={"live_period": 900}) is None


def test_an_edit_of_an_album_is_not_taken_for_one_more_of_its_pictures():
    first, second = (read(update_id=number, photo=PHOTO, media_group_id="5") for number in (1, 2))
    assert first.key == second.key != read("edited_message", 3, photo=PHOTO, media_group_id="5").key


def test_a_command_needs_its_entity_at_the_start_whatever_else_is_there():
    command, bold = ({"type": kind, "offset": 0, "length": 5} for kind in ("bot_command", "bold"))
    assert read(text="/help me", entities=[bold, command]).body == SlashCommand("help", "me")
    assert read(text="/help me", entities=[bold]).body == Text("/help me")
    assert read(text="/help@other", entities=[command]).body == Text("/help@other")
    assert read(text="/home/ann", entities=[command]).body == Text("/home/ann")


def test_a_thread_counts_only_in_a_topic():
    assert read(text="hi", message_thread_id=4).thread_id is None
    assert read(text="hi", message_thread_id=4, is_topic_message=True).thread_id == 4


@pytest.mark.parametrize("message", [{}, {"message": {"date": 0, "message_id": 6, "chat": {"id": 9}}}])
def test_a_tap_is_its_senders_and_needs_no_message(message):
    tap = read_update(
        {"update_id": 1, "callback_query": {"id": "91", "from": {"id": 5}, "data": "x", **message}}, Bot(7)
    )
    assert (tap.key, tap.user_id, tap.data) == ("7:1", 5, "x")


@given(st.text("a😀", min_size=1, max_size=5), st.lists(st.builds(link, st.integers(-3, 12), st.integers(-3, 12))))
def test_links_at_any_offset_leave_text_that_can_be_stored(words, entities):
    assert read(text=words, entities=entities).body.text.encode().count(b"a") >= words.count("a")


FIELDS = "id type chat from text date entities offset data is_bot reply_to_message quote photo voice"
FIELDS += " caption caption_entities rich_message blocks length url"
KEYS = st.sampled_from(FIELDS.split())
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["private", "group", "bot_command", "text_link", "/x", "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(st.sampled_from(["message", "edited_message", "callback_query", "my_chat_member"]), st.dictionaries(KEYS, JSON))
def test_no_shape_of_update_can_raise_or_hold_a_nul(kind, noise):
    sound = {"id": "1", "chat": {"id": 1, "type": "private"}, "from": {"id": 1, "is_bot": False}, "text": "hi"}
    read = read_update({"update_id": 1, kind: sound | noise}, Bot(7, "bot"))
    assert "\\x00" not in repr(read)
    assert not isinstance(read, Sent) or type(read.user_id) is int
