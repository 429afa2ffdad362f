"""Checks a Sayso that .ci/packaging has installed into the given environment, away from the checkout."""

import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

import httpx

from sayso_cli.stores import Postgres
from tests.kit.installation import Installation
from tests.kit.waiting import until
from tests.kit.web import WebChat

CHECKOUT = Path(__file__).parents[2]
# The checkout's own folders, whose names many other projects use too.
COMMON_NAMES = ("cli", "plugins", "services", "shared")


def installed_files(environment):
    """Return the paths that installing Sayso wrote into site-packages."""
    [sayso] = distributions(name="sayso", path=[*map(str, environment.glob("lib/*/site-packages"))])
    return {Path(path) for path in sayso.files if path.parts[0] != ".."}


def source_files():
    """Return every file of the checkout's packages, by the path that it has once installed."""
    packages = [path for place in ("sayso", "*/sayso_*", "services/*/sayso_*") for path in CHECKOUT.glob(place)]
    return {
        path.relative_to(package.parent)
        for package in packages
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def check_files(environment):
    """Sayso installs every file of its packages, and claims no name that does not start with `sayso`."""
    installed, source = installed_files(environment), source_files()
    assert {path.suffix for path in source} >= {".py", ".sql", ".html", ".css", ".js", ".svg"}
    assert source <= installed, source - installed
    names = {path.parts[0] for path in installed}
    assert all(name.startswith("sayso") for name in names), names


def check_beside_a_project(environment, project):
    """A project's own `shared/` or `plugins/` neither hides a part of Sayso nor is hidden by one."""

    def run(program, *arguments):
        env = os.environ | {"PYTHONPATH": str(project)}
        return subprocess.check_output([environment / "bin" / program, *arguments], cwd=project, env=env, text=True)

    # Without an __init__.py, a folder loses to an installed package of its name. With one, it wins.
    for name in COMMON_NAMES:
        (project / name).mkdir(parents=True)
        (project / name / "mine.py").touch()
    run("python", "-c", "import sayso, " + ", ".join(f"{name}.mine" for name in COMMON_NAMES))
    for name in COMMON_NAMES:
        (project / name / "__init__.py").write_text("raise ImportError('Sayso imported a package of the project.')")
    assert "Usage: sayso" in run("sayso", "--help")


def check_journey(environment, folder):
    """On its embedded stores, Sayso turns a message into a todo and serves its pages."""
    with Installation(folder, Postgres(folder / "home").url) as sayso:
        sayso.program = [environment / "bin" / "sayso"]
        sayso.start(database_url=None, redis_url=None)
        chat = sayso.person()
        chat.add("call Jane", "2031-05-20")
        assert chat.todos() == [("call Jane", "2031-05-20")]
        assert "Todo created" in chat.last.text

        until(lambda: "Sayso is up" in sayso.log)
        page = WebChat(sayso).sign_in().http.get("/").raise_for_status().text
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert assets
        for asset in assets:
            httpx.get(sayso.web_url + asset, trust_env=False).raise_for_status()
        sayso.check()


if __name__ == "__main__":
    environment = Path(sys.argv[1])
    for name in [name for name in os.environ if name.upper().startswith(("SAYSO_", "PYTHONPATH"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check_files(environment)
        check_beside_a_project(environment, Path(scratch, "project"))
        check_journey(environment, Path(scratch))
    print(f"Installed from {environment.name}, Sayso turned a message into a todo.")
