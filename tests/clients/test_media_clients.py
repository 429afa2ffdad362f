"""What the voice and vision services are sent, and what is made of their answers."""

import io
import random
import struct

import pytest
from PIL import Image
from pydantic import SecretStr
from structlog.testing import capture_logs

from sayso_runtime.media.service import MediaService, Unreadable
from sayso_runtime.media.vision import Vision
from sayso_runtime.media.voice import Voice
from sayso_runtime.model.provider import Usage
from sayso_shared.settings.model_groups import MediaSettings
from tests.fakes import FakeMedia
from tests.fakes.media import heard, photo, seen
from tests.fakes.server import answer


@pytest.fixture(scope="module")
def media():
    with FakeMedia() as fake:
        yield fake


def read(media, reader, data, reply, **settings):
    urls = {"voice_url": media.url, "vision_url": media.url, "model_allowed_hosts": "127.0.0.1"}
    media.reply = reply
    client = reader(MediaSettings(_env_file=None, **urls, **settings), SecretStr(media.key))
    return client.read(data, Usage()) if reader is Vision else client.read(data)


def box(name, content):
    return struct.pack(">I4s", 8 + len(content), name) + content


def noise(side):
    file = io.BytesIO()
    Image.frombytes("RGBA", (side, side), random.Random(0).randbytes(4 * side**2)).save(file, "PNG", compress_level=0)
    return file.getvalue()


MP3 = (b"\xff\xfb\x90\x00" + bytes(413)) * 50
M4A = box(b"ftyp", b"M4A " + bytes(8)) + box(b"moov", box(b"mvhd", struct.pack(">12xII80x", 1000, 4000)))


@pytest.mark.parametrize("data", [MP3, M4A], ids=["mp3", "m4a"])
def test_a_voice_note_that_is_not_ogg_is_named_by_its_real_type(media, data):
    assert read(media, Voice, data, heard("Hallo"), voice_language="de") == "Hallo"
    assert media.files[-1] == data


@pytest.mark.parametrize("data", [lambda: noise(1000), lambda: photo(6001, 30)], ids=["4 MB", "6,001 pixels wide"])
def test_a_photo_within_our_limits_is_shrunk_to_fit_the_services(media, data):
    assert read(media, Vision, data(), seen("A list")) == "A list"


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (answer(200, {"code": 500, "msg": "404 NOT_FOUND", "success": False}), "admin's attention"),
        (answer(200, {"code": 1113, "msg": "No balance"}), "admin's attention"),
        (answer(400, {"error": {"code": "1210"}}), "admin's attention"),
        (answer(400, {"error": {"code": 400}}), "could not read"),
        (answer(200, {"error": {"code": "1305"}}), "could not read"),
    ],
)
def test_an_error_is_logged_and_only_a_lasting_one_is_blamed_on_the_set_up(media, reply, told):
    at_zai = {"model_provider": "zai", "model_url": media.url, "model_api_key": media.key, "vision_model": "any"}
    with capture_logs() as logs, pytest.raises(Unreadable, match=told):
        read(media, Vision, photo(), reply, **at_zai)
    assert [entry["event"] for entry in logs] == ["media_call_failed"]


def test_a_null_error_is_none(media):
    assert read(media, Voice, MP3, answer(200, {"text": "Hello", "error": None})) == "Hello"


def test_text_that_was_cut_short_is_not_used_and_sending_it_again_is_not_advised(media):
    with pytest.raises(Unreadable, match="send a part of it"):
        read(media, Vision, photo(), seen("The first half", finish_reason="length"))


@pytest.mark.parametrize(
    ("model", "thinking", "effort"),
    [("glm-4.6v", "disabled", None), ("GLM-5V-Turbo", "disabled", None), ("glm-5.3-flash", "enabled", "low")],
)
def test_zais_models_think_as_little_as_they_can(monkeypatch, model, thinking, effort):
    sent = {}
    monkeypatch.setattr(MediaService, "post", lambda _self, _path, json: sent.update(json))
    with pytest.raises(Unreadable):
        Vision(MediaSettings(_env_file=None, vision_model=model), SecretStr("key")).read(photo(), Usage())
    assert (sent["model"], sent["thinking"], sent.get("reasoning_effort")) == (model, {"type": thinking}, effort)
