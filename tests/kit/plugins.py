"""Archives of plugins that tests write."""

import tempfile
import textwrap
from pathlib import Path

from sayso_cli.kit.building import build, signing_key
from sayso_shared.plugin_host.installed.archives import read_archive, write_archive

_BUILT = {}


def write_plugin(tmp_path, id, source):
    """`source` is its `__init__.py`, or its files by path. Each call has a folder of its own."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path), id)
    for name, text in ({"__init__.py": source} if isinstance(source, str) else source).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def build_plugin(tmp_path, id, source, key="author"):
    """The archive's path. Within one `tmp_path`, the same `key` is the same signer."""
    folder = write_plugin(tmp_path, id, source)
    key_path, same_source = tmp_path / f"{key}.pem", (id, repr(source))
    # A build starts Python to import the plugin, so a source that has been built is only signed again.
    if same_source in _BUILT:
        name, archive = _BUILT[same_source]
        path = folder.with_name(name)
        path.write_bytes(write_archive(archive.manifest, archive.files, signing_key(key_path)))
    else:
        path = build(folder, key_path, folder.parent)
        _BUILT[same_source] = path.name, read_archive(path.read_bytes())
    return path
