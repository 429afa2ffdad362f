"""Stands in for `systemctl`, `loginctl` and `launchctl`, whichever name it is run by.

It refuses every command line that it does not know, and starts nothing. Its state is the files in FAKE_MANAGER: each
one's name is a fact, such as `lingering` or `running-NAME`. A file `refuse-VERB` makes that verb fail.
"""

import os
import plistlib
import sys
from pathlib import Path

STATE = Path(os.environ["FAKE_MANAGER"])
UID = os.environ["FAKE_UID"]


def require(fact, complaint):
    if not (STATE / fact).exists():
        sys.exit(complaint)


def systemctl(*arguments):
    require("booted", "System has not been booted with systemd as init system (PID 1). Can't operate.")
    units = STATE.parent / "system"
    if arguments[0] == "--user":
        require("session", "Failed to connect to bus: No medium found")
        units, arguments = Path(os.environ["XDG_CONFIG_HOME"], "systemd/user"), arguments[1:]
    elif UID != "0" and arguments[0] != "show":
        sys.exit("Interactive authentication required.")
    match arguments:
        case ["show", "--property=Version"]:
            print("Version=252")
        case ["daemon-reload"]:
            pass
        case ["enable" | "disable", "--now", unit] if not (units / unit).exists():
            sys.exit(f"Unit file {unit} does not exist.")
        case ["enable", "--now", unit]:
            (STATE / f"running-{unit}").touch()
        case ["disable", "--now", unit]:
            (STATE / f"running-{unit}").unlink(missing_ok=True)
        case ["is-active", unit]:
            require(f"running-{unit}", 3)
        case ["reset-failed", unit]:
            sys.exit(f"Unit {unit} not loaded.")
        case _:
            sys.exit("Unknown command verb.")


def loginctl(*arguments):
    if arguments == ("show-user", UID, "--property=Linger"):
        print("Linger=yes" if (STATE / "lingering").exists() else "Linger=no")
    elif arguments == ("enable-linger", UID):
        (STATE / "lingering").touch()
    else:
        sys.exit("Unknown command verb.")


def launchctl(verb, target, *files):
    require("session", "Could not find domain for user")
    label = target.removeprefix(f"gui/{UID}").removeprefix("/")
    if verb == "bootstrap" and not label:
        [path] = files
        (STATE / f"running-{plistlib.loads(Path(path).read_bytes())['Label']}").touch(exist_ok=False)
    elif files or "/" in label or verb not in ("print", "enable", "kickstart", "bootout"):
        sys.exit("Unrecognized subcommand or target.")
    elif label and verb != "enable":
        require(f"running-{label}", f'Could not find service "{label}" in domain')
        print("\tstate = running\n\tpid = 4242")
        if verb == "bootout":
            (STATE / f"running-{label}").unlink()


if __name__ == "__main__":
    if any(path.name.removeprefix("refuse-") in sys.argv for path in STATE.glob("refuse-*")):
        sys.exit("Access denied")
    {"systemctl": systemctl, "loginctl": loginctl, "launchctl": launchctl}[Path(sys.argv[0]).name](*sys.argv[1:])
