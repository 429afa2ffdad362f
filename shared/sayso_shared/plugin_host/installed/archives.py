"""An installed plugin's archive, which is checked whole before any of its code runs.

It is a ZIP of `manifest.json`, a `signature` over that file's bytes, and the code under `files/`.
"""

import io
import json
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from sayso.hashes import hash_bytes, hash_json, schema_digest
from sayso.manifest import API_VERSION, Manifest
from sayso_plugins import BUILT_IN
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.adapters import manifest_faults

# cryptography and jsonschema are imported where they are used, so that only installations with plugins pay for them.
if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

FORMAT = 1
MB = 1024 * 1024
LARGEST_ARCHIVE, LARGEST_UNPACKED, LARGEST_MANIFEST = 10 * MB, 40 * MB, MB
MOST_FILES, DEEPEST_COMPRESSION, LONGEST_PATH = 2000, 100, 200
MANIFEST, SIGNATURE, CODE = "manifest.json", "signature", "files/"
PATH = re.compile(r"[\w.+@ -]+(/[\w.+@ -]+)*", re.ASCII)
COMPILED = re.compile(r"\.(py[cod]|so(\.[0-9]+)*|dll|dylib|exe)$", re.IGNORECASE)
# What a plugin may import without bringing it along.
PROVIDED = sys.stdlib_module_names | {"sayso", "pydantic", "pydantic_core", "annotated_types", "typing_extensions"}
# The archive comes first on a child's path, so it would hide any of these.
RESERVED = PROVIDED | {"typing_inspection", "dateutil", "six", "tzdata", "shared", "mcp"}


@dataclass(frozen=True)
class Archive:
    """A plugin's archive that has passed every check."""

    manifest: Manifest
    schema_digest: str
    build_digest: str
    signer: str
    """An Ed25519 public key, in hex."""
    files: dict[str, bytes] = field(repr=False)
    """The plugin's files, by their paths under the folder that goes on `sys.path`."""
    data: bytes = field(repr=False)


class Signed(BaseModel):
    """The contents of `manifest.json`.

    A part that this release does not know is refused, since it could be access that the review would not show.
    """

    model_config = ConfigDict(extra="forbid", strict=True)

    format: int
    lowest_sayso: str = ""
    signer: str
    schema_digest: str
    build_digest: str
    manifest: Manifest
    files: dict[str, str]


class Unfit(Exception):
    """Raised when an archive is refused. Its message says why."""


def write_archive(manifest: Manifest, files: Mapping[str, bytes], key: "Ed25519PrivateKey") -> bytes:
    """Return a signed archive, without checking the plugin. The same arguments give the same bytes."""
    hashes = {name: hash_bytes(files[name]) for name in sorted(files)}
    # Defaults are left out, so that a field which a plugin does not use changes no digest and puts off no older host.
    stated = TypeAdapter(Manifest).dump_python(manifest, exclude_defaults=True, warnings=False)
    built = {"manifest": stated | {"api_version": manifest.api_version}, "files": hashes}
    # No manifest shows which parts of the API the code uses, so only the author can vouch for an older release.
    lowest = manifest.lowest_sayso or "{}.{}".format(*_release(version("sayso")))
    head = {"format": FORMAT, "lowest_sayso": lowest, "signer": key.public_key().public_bytes_raw().hex()}
    digests = {"schema_digest": schema_digest(manifest), "build_digest": hash_json(built)}
    signed = json.dumps(head | digests | built, indent=1).encode()  # Unsorted, since the order of fields matters.
    members = {MANIFEST: signed, SIGNATURE: key.sign(signed).hex().encode()} | {CODE + n: files[n] for n in hashes}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_archive(data: bytes) -> Archive:
    """Check an archive and return its contents, or raise PlainError with the cause.

    Whether its signer is the expected one is for the caller to say.
    """
    try:
        members = _unzip(data)
        signed = _read_manifest(members)
        files = _listed_files(members, signed.files)
        if fault := next(plugin_faults(signed.manifest, files), None):
            raise Unfit(fault)
    except Unfit as cause:
        raise PlainError(f"The archive is refused: {cause}.") from None
    return Archive(signed.manifest, signed.schema_digest, signed.build_digest, signed.signer, files, data)


def plugin_faults(manifest: Manifest, files: Collection[str]) -> Iterator[str]:
    """Yield each reason why a plugin with these files cannot be installed."""
    yield from id_faults(manifest.id, has_code=bool(files))
    schemas = {f"the schema of its action {action.name!r}": action.schema for action in manifest.actions}
    if manifest.settings_schema is not None:
        schemas["the schema of its settings"] = manifest.settings_schema
    if manifest.account_schema is not None:
        schemas["the schema of its account"] = manifest.account_schema
    unsound = [f"{which} {fault}" for which, schema in schemas.items() if (fault := _schema_fault(schema))]
    yield from unsound or manifest_faults(manifest, is_installed=True)
    if f"{manifest.id}/__init__.py" not in files and not all(action.server for action in manifest.actions):
        yield f"it has no {manifest.id}/__init__.py"
    for module in sorted({name.partition("/")[0].removesuffix(".py") for name in files} & RESERVED - {manifest.id}):
        yield f"its copy of {module} would hide Sayso's own, so leave it out"


def id_faults(id: str, *, has_code: bool) -> Iterator[str]:
    """Yield each reason why an installed plugin cannot have this id."""
    if any(plugin.manifest.id == id for plugin in BUILT_IN):
        yield f"its id is a built-in plugin's, so choose another, such as my_{id}"
    elif has_code and id in RESERVED:
        yield f"its id would hide the Python module {id}, so choose another, such as my_{id}"


def _unzip(data: bytes) -> dict[str, bytes]:
    if len(data) > LARGEST_ARCHIVE:
        raise Unfit(f"it is larger than {LARGEST_ARCHIVE // MB} MB")
    if data.count(b"PK\x01\x02") > MOST_FILES + 2:  # Each entry's mark, counted before `zipfile` reads them all.
        raise Unfit(f"it has more than {MOST_FILES} files")
    room = most = min(LARGEST_UNPACKED, max(MB, DEEPEST_COMPRESSION * len(data)))
    members = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_entries(archive.infolist())
            for entry in archive.infolist():
                with archive.open(entry) as member:
                    members[entry.filename] = content = member.read(room + 1)
                if (room := room - len(content)) < 0:
                    limit = f"{most // MB} MB" if most == LARGEST_UNPACKED else f"{DEEPEST_COMPRESSION} times its size"
                    raise Unfit(f"it unpacks to more than {limit}")
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError):
        raise Unfit("it is not a ZIP file, or it is damaged") from None
    return members


def _check_entries(entries: list[zipfile.ZipInfo]) -> None:
    seen = set()
    for entry in entries:
        name = entry.orig_filename
        if len(name) > LONGEST_PATH:
            raise Unfit(f"it has a path of more than {LONGEST_PATH} characters")
        if name.startswith("/") or ".." in re.split(r"[/\\]", name):
            raise Unfit(f"the path {name!r} leads outside its folder")
        if not PATH.fullmatch(name) or "." in name.split("/"):
            raise Unfit(f"{name!r} is not a file's path of ASCII letters, digits, spaces and ._+@-")
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG):
            raise Unfit(f"{name!r} is a link, or otherwise not a plain file")
        if COMPILED.search(name):
            raise Unfit(f"{name!r} is compiled code, and a plugin must be pure Python")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise Unfit(f"{name!r} is compressed by another method than deflate")
        if name.lower() in seen:  # Some file systems ignore case.
            raise Unfit(f"it has {name!r} twice")
        seen.add(name.lower())
    if clashes := seen & {str(folder) for name in seen for folder in PurePosixPath(name).parents}:
        raise Unfit(f"it has {min(clashes)!r} both as a file and as a folder")


def _read_manifest(members: Mapping[str, bytes]) -> Signed:
    for name in (MANIFEST, SIGNATURE):
        if name not in members:
            raise Unfit(f"it has no {name}, so make it with `sayso plugin build`")
    if len(text := members[MANIFEST]) > LARGEST_MANIFEST:
        raise Unfit(f"its {MANIFEST} is larger than {LARGEST_MANIFEST // MB} MB")
    try:
        raw = json.loads(text)
        _check_version("format", raw["format"], FORMAT)
        signer = bytes.fromhex(raw["signer"])
        _check_signature(signer, members[SIGNATURE], text)
        _check_release(raw.get("lowest_sayso", "0.0"))
        _check_version("plugin API", raw["manifest"]["api_version"], API_VERSION)
        signed = Signed.model_validate_json(text)
        # Over the manifest as it was written, so that a field added by a later release leaves the hash alone.
        computed = schema_digest(signed.manifest), hash_json({"manifest": raw["manifest"], "files": raw["files"]})
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))[:100]
        raise Unfit(f"its {MANIFEST} is malformed, or needs a newer Sayso, at {place!r}") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Unfit(f"its {MANIFEST} is malformed") from None
    if b"\\u0000" in text.replace(b"\\\\", b""):  # Postgres could not store it.
        raise Unfit(f"its {MANIFEST} has a NUL character")
    if computed != (signed.schema_digest, signed.build_digest):
        raise Unfit("its digests do not match its manifest")
    return signed.model_copy(update={"signer": signer.hex()})


def _check_version(what: str, stated: int, known: int) -> None:
    if stated > known:
        raise Unfit(f"it needs version {stated} of the {what} and this Sayso has {known}, so update Sayso")
    if stated < 1:
        raise ValueError


def _check_release(lowest: str) -> None:
    if (needed := _release(lowest)) > _release(here := version("sayso")):
        raise Unfit("it needs Sayso {}.{}.{} or later and this is {}, so update Sayso".format(*needed, here))


def _release(name: str) -> tuple[int, ...]:
    """Return the three numbers of a release, or raise ValueError. One in the making counts as what it will be."""
    if not (found := re.match(r"([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?", name)):
        raise ValueError
    return tuple(map(int, found.groups("0")))


def _check_signature(signer: bytes, signature: bytes, text: bytes) -> None:
    """Raise Unfit unless the signature is the signer's, or ValueError if the signer is no public key."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    key = Ed25519PublicKey.from_public_bytes(signer)
    try:
        key.verify(bytes.fromhex(signature.decode()), text)
    except (InvalidSignature, ValueError):
        raise Unfit("its signature does not match its manifest and signer") from None


def _listed_files(members: Mapping[str, bytes], hashes: Mapping[str, str]) -> dict[str, bytes]:
    """Return the plugin's files, which must be exactly those whose hashes were signed."""
    if unlisted := members.keys() - {MANIFEST, SIGNATURE, *(CODE + name for name in hashes)}:
        raise Unfit(f"{min(unlisted)!r} is not listed in its manifest")
    for name, expected in hashes.items():
        if CODE + name not in members:
            raise Unfit(f"{name[:LONGEST_PATH]!r} is missing")
        if hash_bytes(members[CODE + name]) != expected:
            raise Unfit(f"{name!r} has changed since it was signed")
    return {name: members[CODE + name] for name in hashes}


def _schema_fault(schema: dict[str, Any]) -> str | None:
    from jsonschema import SchemaError

    from sayso_shared.plugin_host.formats import check_json_schema

    if _has_reference(schema):
        return "has a $ref, and must be written out in full"
    try:
        check_json_schema(schema)
    except (SchemaError, RecursionError, OverflowError) as error:
        return f"is not valid JSON Schema, at {getattr(error, 'json_path', '$')[:100]!r}"
    return None if "properties" in schema else "has no properties"


def _has_reference(schema: Any) -> bool:
    """Return whether the schema has a reference, at any depth.

    A validator would fetch a remote one, and a local one could hide an open object or a loop.
    """
    if isinstance(schema, dict):
        is_one = any(isinstance(schema.get(key), str) for key in ("$ref", "$dynamicRef", "$recursiveRef"))
        return is_one or _has_reference(list(schema.values()))
    return isinstance(schema, list) and any(map(_has_reference, schema))
