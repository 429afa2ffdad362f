"""Run by .ci/packaging: the Sayso in the given environment, on its embedded stores, turns a message into a todo."""

import os
import re
import sys
import tempfile
from pathlib import Path

import httpx

from sayso_cli.stores import Postgres
from tests.kit.installation import Installation
from tests.kit.waiting import until
from tests.kit.web import WebChat

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("cli", "plugins", "sayso", "services", "shared")


def files(root):
    paths = [path for package in PACKAGES for path in (root / package).rglob("*") if path.is_file()]
    return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}


def check(environment, folder):
    missing = files(CHECKOUT) - files(next(environment.glob("lib/*/site-packages")))
    assert not missing, missing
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
    for name in [name for name in os.environ if name.upper().startswith(("SAYSO_", "PYTHONPATH"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check(Path(sys.argv[1]), Path(scratch))
    print(f"Installed from {Path(sys.argv[1]).name}, Sayso turned a message into a todo.")
