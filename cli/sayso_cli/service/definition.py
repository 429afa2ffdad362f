"""What a service manager is to run for the working directory, whichever manager that is."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from sayso_shared.plugin_host.mcp.requests import NETWORK
from sayso_shared.settings.env_file import variables_in_env_file

RESTART_SECONDS = 5
# Longer than `sayso up` itself waits for its services, then for other commands, then for both stores.
STOP_SECONDS = 180
# Besides settings: where Sayso finds its data, its cache and plugins' programs, and how it fetches what it needs.
KEPT_VARIABLES = re.compile(
    rf"(?i:SAYSO_\w+|{'|'.join(NETWORK)}|HTTP_PROXY|ALL_PROXY)|HOME|PATH|XDG_(DATA|CACHE|CONFIG)_HOME|UV_(?!RUN_)\w+"
    r"|HF_ENDPOINT|HF_HUB_\w+",
    re.ASCII,
)


@dataclass(frozen=True)
class Definition:
    """`sayso up` in one folder, with these options."""

    folder: Path
    options: Sequence[str] = ()

    @property
    def name(self) -> str:
        """The name that the service manager knows it by, which differs for each folder."""
        words = re.findall("[a-z0-9]+", self.folder.name.lower()[:40])
        path_hash = hashlib.sha256(bytes(self.folder)).hexdigest()[:6]
        return "-".join(["sayso", *(word for word in words if word != "sayso"), path_hash])

    @property
    def variables_file(self) -> Path:
        """The private file with the shell's variables. A service manager shows its own to every user."""
        return platformdirs.user_config_path("sayso") / f"{self.name}.env"

    @property
    def command(self) -> list[str]:
        """The command line. A shell reads the variables, which launchd cannot do, and then becomes `sayso up`."""
        return ["/bin/sh", "-c", '. "$0" && exec "$@"', str(self.variables_file), *_sayso(), "up", *self.options]


def kept_variables() -> dict[str, str]:
    """Return the variables of this shell that Sayso's behaviour depends on, including those that `.env` refers to."""
    referred_to = {name for name in variables_in_env_file() if name.isascii() and name.isidentifier()}
    return {name: value for name, value in os.environ.items() if KEPT_VARIABLES.fullmatch(name) or name in referred_to}


def variables_script() -> bytes:
    """Return the contents of the variables file."""
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in sorted(kept_variables().items())]
    return os.fsencode("".join(["# Written by `sayso service install`. These take precedence over .env.\n", *lines]))


def _sayso() -> list[str]:
    """Return the command for this Sayso. In a checkout it is `uv run`, which first installs what a fetch changed."""
    origin = json.loads(distribution("sayso").read_text("direct_url.json") or "{}")
    uv = shutil.which(os.environ.get("UV", "uv"))
    if uv and origin.get("dir_info", {}).get("editable"):
        return [str(Path(uv).absolute()), "run", "--project", unquote(urlsplit(origin["url"]).path), "sayso"]
    return [str(Path(sys.argv[0]).absolute())]
