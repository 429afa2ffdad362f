"""`sayso plugin new`, `test` and `build`, for a plugin's author. None needs a running Sayso."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Folder = Annotated[Path, typer.Argument(help="The plugin's folder.", metavar="DIR")]
KEY_NAME = "author-key.pem"
NO_TESTS = 5  # pytest's exit status.


@app.command()
def new(id: Annotated[str, typer.Argument(help="Lowercase letters, digits and _.")]) -> None:
    """Start a plugin in a new folder, with one action and its tests."""
    from sayso_cli.kit.scaffolding import scaffold

    scaffold(Path(id))
    print(f"Edit {id}/__init__.py, then run `sayso plugin test {id}` and `sayso plugin build {id}`.")


@app.command("test")
def run_tests(folder: Folder = Path()) -> None:
    """Check a plugin's definition, then run its tests."""
    from sayso_cli.kit.building import VENDOR, check
    from sayso_shared.plugin_host.scratch import scratch_folder

    manifest, files = check(folder := folder.resolve())
    print(f"The definition of {manifest.id} {manifest.version} is sound.", flush=True)
    pytest = [sys.executable, "-P", "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", f"--ignore={VENDOR}"]
    # Whatever project the folder lies in, its pytest settings are not the plugin's.
    alone = ["-c", os.devnull, "--rootdir=.", "--confcutdir=."]
    # The tests get the vendored packages as they are shipped, without their compiled code.
    vendored = {name: content for name, content in files.items() if not name.startswith(f"{manifest.id}/")}
    with scratch_folder("test", vendored) as packages:
        env = os.environ | {"PYTHONPATH": str(packages)}
        status = subprocess.run([*pytest, *alone, "."], cwd=folder, env=env).returncode
    if status == NO_TESTS:
        print(f"It has no tests; write them in test_{manifest.id}.py.", file=sys.stderr)
    raise typer.Exit(status)


@app.command()
def build(
    folder: Folder = Path(),
    key: Annotated[Path | None, typer.Option(help=f"The signing key. [default: {KEY_NAME} in SAYSO_HOME]")] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to. [default: DIR/dist]")] = None,
) -> None:
    """Write a plugin's signed archive, and print its path."""
    from sayso_cli.kit import building
    from sayso_shared.chat.menu import MENU
    from sayso_shared.plugin_host.installed.archives import read_archive
    from sayso_shared.settings.groups import CoreSettings, load

    key = key or load(CoreSettings).home / KEY_NAME
    is_first = not key.exists()
    path = building.build(folder, key, out or folder / "dist")
    if is_first:
        print(f"Created your signing key, {key}. Keep it: an update under another key needs a new review.")
    if compiled := building.find_compiled(folder):
        print(f"Left out the compiled code of {', '.join(compiled)}. `sayso plugin test` runs without it too.")
    for action in read_archive(path.read_bytes()).manifest.actions:
        if action.command in MENU:
            print(f"/{action.command} is Sayso's own, and will not call {action.name}. Give it another command.")
    print(path)
