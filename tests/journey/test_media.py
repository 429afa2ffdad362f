"""Voice notes and photos become text, and only confirmed text enters the conversation."""

import pytest

from sayso_shared.db.tables import metadata
from tests.fakes.media import heard, photo, seen, voice_note
from tests.fakes.model_scripts import propose, says
from tests.fakes.server import answer
from tests.fakes.telegram_faults import SERVER_ERROR


def speak(chat, reply, data=None, **fields):
    chat.sayso.media.reply = reply
    return chat.say(voice={"file_id": chat.telegram.add_file(data or voice_note(3)), "duration": 1}, **fields)


def show(chat, reply, data=None, **fields):
    chat.sayso.media.reply = reply
    return chat.say(photo=[{"file_id": chat.telegram.add_file(data or photo()), "width": 4, "height": 3}], **fields)


@pytest.mark.parametrize(("send", "reply"), [(speak, heard), (show, seen)])
def test_the_text_is_shown_first_and_used_only_on_a_tap(chat, send, reply):
    words = f"Remind me to call {chat.name} on 2031-05-20"
    offer = send(chat, reply(words))
    assert (offer.literals, list(offer.buttons)) == ([words], ["Use this text", "Discard"])
    assert (chat.model.requests_about(chat.name), chat.rows("events")) == ([], [])
    chat.tap(offer, "Use this text")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [(f"call {chat.name}", "2031-05-20")]


def test_discarded_text_never_enters_and_the_bytes_are_never_stored(sayso, chat):
    preview = chat.propose()
    offer = speak(chat, heard("Thanks for watching!"))
    chat.tap(offer, "Discard")
    assert (chat.current(offer).text, chat.current(offer).buttons) == ("Discarded.", {})
    assert "watching" not in str(chat.rows("events"))
    assert sayso.media.files[-1] == voice_note(3)
    assert not any(sayso.sql(f"SELECT 1 FROM {t} AS r WHERE r::text ~ 'OggS|T2dnU'") for t in metadata.tables)
    assert chat.tap(preview, "Approve") == "Approved"


def test_a_spoken_correction_holds_back_the_old_preview_until_it_is_used(chat):
    preview = chat.propose("call Jane")
    chat.model.on("make it the 23rd", propose(date="2031-05-23"))
    offer = speak(chat, heard("make it the 23rd"), reply_to=preview)
    chat.tap(preview, "Approve")
    chat.tap(offer, "Use this text")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-23")]


def test_a_captioned_photo_and_a_forwarded_voice_note_are_data(chat):
    chat.model.on(chat.name, says("Noted."))
    chat.tap(show(chat, seen(f"Bill for {chat.name}"), caption="what is this?"), "Use this text")
    chat.tap(speak(chat, heard(f"/discard {chat.name}"), forward_origin={"type": "hidden_user"}), "Use this text")
    assert [request.last_user_text for request in chat.model.requests_about(chat.name)] == [
        f"<excerpt>Bill for {chat.name}</excerpt>\nwhat is this?",
        f"<excerpt>/discard {chat.name}</excerpt>",
    ]


@pytest.mark.parametrize(
    ("send", "data", "cause"),
    [
        (speak, lambda: voice_note(301), "over 5 minutes"),
        (speak, lambda: voice_note(3, padding=20 * 2**20), "or 20 MB"),
        (speak, lambda: b"not audio at all", "can't play"),
        (speak, lambda: b"OggS and then nonsense", "can't play"),
        (show, lambda: photo(5000, 4001, "PNG"), "over 20 megapixels"),
        (show, lambda: photo() + bytes(10 * 2**20), "or 10 MB"),
        (show, lambda: photo(format="GIF"), "can't open"),
    ],
)
def test_limits_hold_on_the_bytes_whatever_the_update_claims(sayso, chat, send, data, cause):
    uploads = len(sayso.media.files)
    assert cause in send(chat, None, data()).text
    assert len(sayso.media.files) == uploads


def test_what_is_just_within_the_limits_is_read(chat):
    assert speak(chat, heard("long"), voice_note(300)).literals == ["long"]
    assert show(chat, seen("large"), photo(5000, 4000, "PNG")).literals == ["large"]


@pytest.mark.parametrize(
    ("send", "reply", "cause"),
    [
        (speak, answer(429, {"error": {"message": "canary"}}), "could not transcribe"),
        (speak, answer(200, b"canary"), "could not transcribe"),
        (speak, heard(""), "heard nothing"),
        (speak, heard("word " * 1000), "more than 4,096 characters"),
        (show, answer(200, {"error": {"code": 402, "message": "canary"}}), "needs an admin's attention"),
        (speak, answer(401, {"error": {"message": "canary"}}), "needs an admin's attention"),
        (speak, answer(400, {"error": {"message": "canary"}}), "could not transcribe"),
        (show, seen("canary", finish_reason="sensitive"), "could not read"),
        (show, seen(None), "could not read"),
        (show, seen("<think>canary"), "could not read"),
    ],
)
def test_a_failing_service_gets_a_plain_reply(sayso, chat, send, reply, cause):
    told = send(chat, reply)
    assert (cause in told.text, told.buttons) == (True, {})
    assert "canary" not in told.text + sayso.log


def test_the_caption_of_a_photo_that_cannot_be_opened_is_one_tap_away(chat):
    told = show(chat, None, photo(format="GIF"), caption="Remind me to pay on 2031-05-20")
    chat.tap(told, "Use the caption alone")
    assert ("can't open" in told.text, "Task: pay" in chat.last.text) == (True, True)


def test_the_caption_is_the_message_where_photos_are_not_set_up(keyless_sayso):
    chat, sizes = keyless_sayso.person(), [{"file_id": "x", "width": 1, "height": 1}]
    preview = chat.say(photo=sizes, caption="Remind me to pay on 2031-05-20")
    assert ("I left it out" in chat.messages[0].text, "Date: Tuesday 2031-05-20" in preview.text) == (True, True)


def test_a_failed_download_gets_a_plain_reply(chat):
    chat.telegram.fail("download", SERVER_ERROR)
    assert "could not fetch" in speak(chat, heard("unused")).text


def test_the_vision_models_asides_are_removed(chat):
    assert show(chat, seen("<think>hm</think><|begin_of_box|>Buy milk<|end_of_box|>")).literals == ["Buy milk"]


def test_the_largest_size_within_the_limits_is_read_once_for_an_album(sayso, chat):
    sayso.media.reply, wanted = seen("A list"), photo(41, 31)
    sizes = [(90, 90, 1, photo()), (1280, 960, 1, wanted), (2560, 1920, 4_000_000, photo()), (7000, 10, 1, photo())]
    sizes = [{"width": w, "height": h, "file_size": n, "file_id": chat.telegram.add_file(f)} for w, h, n, f in sizes]
    for _ in range(3):
        chat.say(photo=sizes, media_group_id="5")
    assert (sayso.media.files[-1], len(chat.messages)) == (wanted, 1)
    assert "only the first picture" in chat.last.text
