"""Builds a plugin's folder into its signed archive. The author's code runs only in a child process."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import TypeAdapter

from sayso.manifest import Manifest
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.checks import NAME
from sayso_shared.plugin_host.installed import archives
from sayso_shared.plugin_host.installed.secret_checks import secret_faults
from sayso_shared.plugin_host.installed.setting_values import with_defaults
from sayso_shared.plugin_host.scratch import scratch_folder
from sayso_shared.tether import Tether

LOAD_SECONDS = 20
VENDOR = "vendor"
FOR_THE_AUTHOR = ("tests", "test_*.py", "*_test.py", "conftest.py", "dist", "*.zip", "*.pem")


def find_compiled(folder: Path) -> list[str]:
    """Return the vendored packages whose compiled files are not shipped."""
    vendor = folder / VENDOR
    paths = _walk(folder, vendor) if vendor.is_dir() else ()
    names = (path.relative_to(vendor).parts[0] for path in paths if archives.COMPILED.search(path.name))
    return sorted({name.partition(".")[0] for name in names if not _is_needless(name)})


def build(folder: Path, key_path: Path, out_dir: Path) -> Path:
    """Write the plugin's signed archive and return its path, or raise a PlainError and write none.

    The signing key is created if there is none.
    """
    manifest, files = check(folder, key_path)
    if manifest.mcp_servers:
        from sayso_cli.kit.mcp_tools import freeze_tools

        manifest = freeze_tools(manifest)
    data = archives.write_archive(manifest, files, signing_key(key_path))
    archives.read_archive(data)
    out_dir.mkdir(parents=True, exist_ok=True)
    (path := out_dir / f"{manifest.id}-{manifest.version}.zip").write_bytes(data)
    return path


def check(folder: Path, key_path: Path | None = None) -> tuple[Manifest, dict[str, bytes]]:
    """Return the manifest, without any MCP server's tools, and the files to ship.

    A PlainError lists every mistake that was found.
    """
    folder = folder.resolve()
    if not (folder / "__init__.py").is_file():
        raise PlainError(f"{folder} has no __init__.py; name a plugin's folder, or run `sayso plugin new ID`.")
    check_id(folder.name)
    files = _files(folder, key_path and key_path.resolve())
    described = _describe(folder.name, files)
    if described["mistakes"] and (compiled := find_compiled(folder)):
        advice = "if the import needs that, use a pure-Python package"
        described["mistakes"].append(f"the compiled code of {', '.join(compiled)} is left out: {advice}")
    _refuse(folder.name, described["mistakes"])
    manifest = TypeAdapter(Manifest).validate_python(described["manifest"])
    _refuse(folder.name, secret_faults(manifest, with_defaults(manifest, {})))
    if not manifest.mcp_servers:  # Otherwise it is complete, and checked, only once it has their tools.
        _refuse(folder.name, archives.plugin_faults(manifest, files))
    return manifest, files


def check_id(id: str, *, has_code: bool = True) -> None:
    """Raise a PlainError unless a plugin may have this id."""
    if not NAME.fullmatch(id):
        _refuse(id, ["its id, which is its folder's name, must be up to 32 of a-z, 0-9 and _, starting with a letter"])
    _refuse(id, archives.id_faults(id, has_code=has_code))


def signing_key(path: Path) -> Ed25519PrivateKey:
    """Return the author's key at this path, after creating it if there is none."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        # Private from the start, and linked into place whole, so that two first builds agree on one key.
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft, contextlib.suppress(FileExistsError):
            draft.write(Ed25519PrivateKey.generate().private_bytes(*form))
            path.hardlink_to(draft.name)
    with contextlib.suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_private_key(path.read_bytes(), None), Ed25519PrivateKey):
            return key
    raise PlainError(f"{path} is not an unencrypted Ed25519 key in PEM form; name another with --key.")


def _files(folder: Path, key_path: Path | None) -> dict[str, bytes]:
    """Return the contents of the files to ship, by their names in the archive. The signing key is left out."""
    files: dict[str, bytes] = {}
    room = archives.LARGEST_UNPACKED
    for path in _walk(folder, folder):
        root = folder / VENDOR if path.is_relative_to(folder / VENDOR) else folder.parent
        name = path.relative_to(root)
        # Many packages bring compiled code only to be faster. One that needs it fails when the plugin is imported.
        is_left_out = root != folder.parent and (archives.COMPILED.search(path.name) or _is_needless(name.parts[0]))
        if path == key_path or is_left_out:
            continue
        if (room := room - path.stat().st_size) < 0 or len(files) == archives.MOST_FILES:
            limits = f"{archives.MOST_FILES} files or {archives.LARGEST_UNPACKED // archives.MB} MB"
            _refuse(folder.name, [f"it has more than {limits}, so move out what it does not need"])
        files[name.as_posix()] = path.read_bytes()
    return files


def _is_needless(vendored: str) -> bool:
    """Return whether this entry of the vendor folder is the installer's scripts, or a package that Sayso provides."""
    return vendored.removesuffix(".py") in {"bin", "typing_inspection", *archives.PROVIDED} - sys.stdlib_module_names


def _walk(top: Path, folder: Path) -> Iterator[Path]:
    """Yield the files below a folder, without hidden ones, caches, virtual environments and the author's own."""
    for path in sorted(folder.iterdir()):
        is_local = path.name.startswith(".") or path.name == "__pycache__" or (path / "pyvenv.cfg").exists()
        if is_local or (folder == top and any(map(path.match, FOR_THE_AUTHOR))):
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            _refuse(top.name, [f"{path.relative_to(top)} is a link or a special file, so put a copy in its place"])
        yield from _walk(top, path) if path.is_dir() else [path]


def _describe(id: str, files: Mapping[str, bytes]) -> Any:
    """Import the plugin in a child process, and return the child's report.

    The child has a copy of just what will be shipped, and an empty environment, as it will under the host.
    """
    with scratch_folder("build", {f"code/{name}": content for name, content in files.items()}) as scratch:
        code, report = scratch / "code", scratch / "report.json"
        provided = ",".join(archives.PROVIDED)
        command = [sys.executable, "-I", "-B", "-m", "sayso_cli.kit.describing", id, provided, str(report)]
        quiet = subprocess.DEVNULL
        with contextlib.closing(Tether()) as tether:
            try:
                subprocess.run(
                    command,
                    env={},
                    cwd=code,
                    stdin=quiet,
                    stdout=quiet,
                    stderr=quiet,
                    process_group=tether.group,
                    timeout=LOAD_SECONDS,
                )
            except subprocess.TimeoutExpired:
                _refuse(id, [f"importing it takes more than {LOAD_SECONDS} seconds, so move slow work into a method"])
        if not report.exists():
            _refuse(id, ["importing it ends the process, so move what does that into a method"])
        return json.loads(report.read_bytes())


def _refuse(id: str, mistakes: Iterable[str]) -> None:
    """Raise a PlainError that lists these mistakes, if there are any."""
    if lines := [f"- {mistake.rstrip('.')}." for mistake in dict.fromkeys(mistakes)]:
        raise PlainError("\n".join([f"The plugin {id!r} needs a change:", *lines]))
