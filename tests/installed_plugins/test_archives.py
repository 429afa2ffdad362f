"""A bad archive is refused with its cause. Reading one runs none of its code."""

import contextlib
import io
import json
import stat
import struct
import tracemalloc
import warnings
import zipfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.archives import MB, read_archive, write_archive

KEY, OTHER_KEY = (Ed25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (1, 2))
MANIFEST = read_archive((Path(__file__).with_name("data") / "todoist-1.0.0.zip").read_bytes()).manifest
FILES = {"todoist/__init__.py": b"raise SystemExit('It ran.')", "vendored.py": b""}
GOOD = write_archive(MANIFEST, FILES, KEY)
with zipfile.ZipFile(io.BytesIO(GOOD)) as good:
    MEMBERS = {name: good.read(name) for name in good.namelist()}


def zipped(changes=None, *more, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in [*(MEMBERS | (changes or {})).items(), *more]:
            if content is not None:
                archive.writestr(name, content)
    return buffer.getvalue()


def with_files(files):
    return write_archive(MANIFEST, FILES | files, KEY)


def with_manifest(**changes):
    return write_archive(replace(MANIFEST, **changes), FILES, KEY)


def with_action(**changes):
    return with_manifest(actions=[replace(MANIFEST.actions[0], **changes)])


def with_field(schema):
    return with_action(schema=MANIFEST.actions[0].schema | {"properties": {"content": schema}})


def resigned(key=KEY, **changes):
    text = json.dumps(json.loads(MEMBERS["manifest.json"]) | changes).encode()
    return zipped({"manifest.json": text, "signature": key.sign(text).hex()})


def link():
    entry = zipfile.ZipInfo("files/vendored.py")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({"files/vendored.py": None}, (entry, "elsewhere"))


def test_an_archive_reads_back_as_it_was_written():
    archive = read_archive(GOOD)
    assert (archive.manifest, archive.files, archive.data) == (MANIFEST, FILES, GOOD)
    assert archive.signer == KEY.public_key().public_bytes_raw().hex()


def test_the_same_input_gives_the_same_bytes_and_any_edit_another_build_digest():
    assert write_archive(MANIFEST, dict(reversed(FILES.items())), KEY) == GOOD
    builds = GOOD, with_files({"vendored.py": b"#"}), with_manifest(summary="Other.")
    assert len({read_archive(data).build_digest for data in builds}) == 3


def test_an_archive_states_its_lowest_sayso_and_only_the_fields_that_it_uses():
    def stated(data):
        return json.loads(zipfile.ZipFile(io.BytesIO(data)).read("manifest.json"))

    plain, newer = stated(GOOD), stated(with_manifest(lowest_sayso="0.1.5", stale_on=["settings"]))
    assert (plain["lowest_sayso"], newer["lowest_sayso"]) == (version("sayso").rpartition(".")[0], "0.1.5")
    assert newer["manifest"].keys() - plain["manifest"].keys() == {"lowest_sayso", "stale_on"}


WRITTEN = json.loads(MEMBERS["manifest.json"])["manifest"]
BAD = {
    "not a ZIP": lambda: b"hello",
    "or it is damaged": lambda: GOOD[:-30],
    "has no manifest.json": lambda: zipped({"manifest.json": None}),
    "has no signature": lambda: zipped({"signature": None}),
    "has changed since it was signed": lambda: zipped({"files/vendored.py": b"#"}),
    "'vendored.py' is missing": lambda: zipped({"files/vendored.py": None}),
    "'files/more.py' is not listed": lambda: zipped({"files/more.py": b""}),
    "'files/vendored.py' twice": lambda: zipped(None, ("files/vendored.py", b"")),
    "twice": lambda: with_files({"Vendored.py": b""}),
    "both as a file and as a folder": lambda: with_files({"todoist": b""}),
    "'files/../up.py' leads outside": lambda: with_files({"../up.py": b""}),
    "'/up.py' leads outside": lambda: zipped({"/up.py": b""}),
    "leads outside": lambda: with_files({"a\\..\\..\\up.py": b""}),
    "'files//up.py' is not a file's path": lambda: with_files({"/up.py": b""}),
    r"\x1b": lambda: with_files({"\x1b[2J.py": b""}),
    "more than 200 characters": lambda: with_files({"a" * 300: b""}),
    "is a link": link,
    "compiled code": lambda: with_files({"todoist/fast.cpython-311-x86_64-linux-gnu.so": b""}),
    "pure Python": lambda: with_files({"todoist/__pycache__/__init__.cpython-311.pyc": b""}),
    "another method than deflate": lambda: zipped(method=zipfile.ZIP_BZIP2),
    "larger than 10 MB": lambda: GOOD + bytes(10 * MB),
    "more than 100 times its size": lambda: with_files({"zeros": bytes(5 * MB)}),
    "more than 40 MB": lambda: with_files({"noise": Random(0).randbytes(MB), "zeros": bytes(40 * MB)}),
    "more than 2000 files": lambda: with_files({f"{n}.py": b"" for n in range(1999)}),
    "signature does not match": lambda: resigned(OTHER_KEY),
    "does not match its manifest and signer": lambda: zipped({"manifest.json": MEMBERS["manifest.json"] + b" "}),
    "version 2 of the format": lambda: resigned(format=2),
    "version 2 of the plugin API": lambda: with_manifest(api_version=2),
    "needs Sayso 10.2.0 or later": lambda: with_manifest(lowest_sayso="10.2"),
    "needs Sayso 99.0.1 or later": lambda: resigned(lowest_sayso="99.0.1", manifest=WRITTEN | {"powers": ["all"]}),
    "json is malformed": lambda: resigned(lowest_sayso=3),
    "needs a newer Sayso, at 'manifest.powers'": lambda: resigned(manifest=WRITTEN | {"powers": ["all"]}),
    "is malformed": lambda: zipped({"manifest.json": b"[" * 50_000}),
    "digests do not match": lambda: resigned(schema_digest="sha256:" + "0" * 64),
    "do not match its manifest": lambda: resigned(manifest=WRITTEN | {"summary": "Other."}),
    "a NUL character": lambda: with_manifest(summary="a\0b"),
    "must have permission": lambda: with_action(permission="todo:create:self"),
    "open schema": lambda: with_field({"type": "object"}),
    "not valid JSON Schema": lambda: with_field({"type": "words"}),
    "has a $ref": lambda: with_field({"type": "string", "$ref": "https://example.invalid/schema"}),
    "its account has a $ref": lambda: with_manifest(account_schema={"properties": {"name": {"$ref": "#/name"}}}),
    "a built-in plugin's": lambda: with_manifest(id="todo"),
    "would hide the Python module json": lambda: with_manifest(id="json"),
    "copy of pydantic": lambda: with_files({"pydantic/__init__.py": b""}),
    "no todoist/__init__.py": lambda: write_archive(MANIFEST, {}, KEY),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_archive_is_refused_with_its_cause(cause):
    with pytest.raises(PlainError) as refusal:
        read_archive(BAD[cause]())
    assert cause in str(refusal.value)


def test_an_entry_that_understates_its_size_is_not_unpacked():
    data = with_files({"zeros": bytes(30 * MB)}).replace(struct.pack("<I", 30 * MB), struct.pack("<I", 10))
    tracemalloc.start()
    try:
        with pytest.raises(PlainError, match="damaged"):
            read_archive(data)
        assert tracemalloc.get_traced_memory()[1] < 10 * MB
    finally:
        tracemalloc.stop()


@given(st.lists(st.tuples(st.integers(0, len(GOOD) - 1), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_archive_is_refused_or_else_holds_the_same_plugin(damage):
    data = bytearray(GOOD)
    for place, value in damage:
        data[place] = value
    with contextlib.suppress(PlainError):
        archive = read_archive(bytes(data))
        assert (archive.manifest, archive.files) == (MANIFEST, FILES)
