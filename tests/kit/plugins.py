"""Archives of plugins that tests write."""

import tempfile
import textwrap
from pathlib import Path

from sayso_cli.kit.building import build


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
    return build(folder, tmp_path / f"{key}.pem", folder.parent)
