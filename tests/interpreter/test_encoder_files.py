"""The sentence encoder's files: fetched once, checked, and loaded without a word to anybody."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sayso_runtime.interpreter import loading, replies
from sayso_runtime.interpreter.encoder_files import HASHES, MODEL, NAME, REVISION, TOKENIZER, cache_folder, find_files
from sayso_shared.errors import PlainError, TemporaryError
from tests.kit.installation import Installation
from tests.kit.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original():
    return find_files(None)


@pytest.fixture
def hub(original, tmp_path, monkeypatch):
    """A hub that serves `hub.files` at the pinned revision alone, and an empty cache."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.is_open.wait()
            content = server.files.get(self.path.removeprefix(f"/{NAME}/resolve/{REVISION}/"))
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.send_header("ETag", f'"{hashlib.sha256(content or b"").hexdigest()}"')
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            return content or b""

        def do_GET(self):
            server.fetched.append(self.path.rpartition("/")[2])
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.fetched = {name: (original / name).read_bytes() for name in HASHES}, []
        server.is_open = threading.Event()
        server.is_open.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("HOME", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(tmp_path))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.is_open.set()
        server.shutdown()


def test_a_file_that_differs_is_refused_and_only_that_one_is_fetched_again(hub):
    genuine, hub.files[TOKENIZER] = hub.files[TOKENIZER], b"{}"
    with pytest.raises(TemporaryError, match=r"could not be fetched.*SAYSO_ENCODER_FOLDER"):
        find_files(None)
    hub.files[TOKENIZER] = genuine
    assert find_files(None) == find_files(None) == cache_folder()
    assert (cache_folder() / TOKENIZER).read_bytes() == genuine
    assert hub.fetched == ["model_quantized.onnx", "tokenizer.json", "tokenizer.json"]


def test_a_named_folder_is_checked_and_nothing_is_fetched_for_it(hub, original, tmp_path):
    folder = shutil.copytree(original, tmp_path / "copy")
    assert find_files(folder) == folder
    (folder / MODEL).write_bytes(b"cut short")
    with pytest.raises(PlainError, match=f"SAYSO_ENCODER_FOLDER must hold {MODEL}"):
        find_files(folder)
    assert hub.fetched == []


def test_loading_gives_the_machine_no_telemetry_id(original, tmp_path):
    load = "import pathlib, sys, sayso_runtime.interpreter.encoder as it; it.Encoder(pathlib.Path(sys.argv[1]))"
    # Nothing is inherited, since onnxruntime also keeps quiet wherever CI is set.
    subprocess.run([sys.executable, "-c", load, original], env={"HOME": os.fspath(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_fetched_without_onnxruntime(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(PlainError, match="needs onnxruntime, which is not installed"):
        loading.load_meanings()
    assert hub.fetched == []


def test_sayso_works_on_without_the_encoder_and_gets_it_later(tmp_path, database_url, request):
    with Installation(tmp_path, database_url, model_url=None, model_api_key=None) as sayso:
        hub = request.getfixturevalue("hub")  # Only now, since the stores' programs are in the real cache.
        model = hub.files.pop(MODEL)
        hub.is_open.clear()
        chat = sayso.start().person()
        chat.say("/timezone")
        assert "Berlin" in chat.last.text
        assert "encoder_" not in sayso.log

        hub.is_open.set()
        until(lambda: "could not be fetched from huggingface.co; check the network" in sayso.log)
        chat.tap(chat.say("Remind me to water the plants tomorrow"), "Approve")
        assert [description for description, *_ in chat.todos()] == ["Water the plants"]
        assert chat.say("what is due tomorrow?").text == replies.NOT_READY.text
        until(lambda: "no_encoder: The sentence encoder" in sayso.command("status").stdout)
        assert sayso.readiness()[0] == 200

        hub.files[MODEL] = model
        until(lambda: "event=encoder_loaded" in sayso.log, explain=sayso.explain)
        assert "Water the plants" in chat.say("what is due tomorrow?").text
        until(lambda: "no_encoder" not in sayso.command("status").stdout)
