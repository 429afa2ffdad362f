"""`sayso PLUGIN COMMAND`, which runs a command of an installed plugin.

The options are parsed from the manifest, so asking for help runs none of the plugin's code.
"""

import argparse
import datetime
from collections.abc import Mapping
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from sayso.actions import Person
from sayso.errors import InvalidInput, NoReply, NotGranted, Refused
from sayso.manifest import ActionManifest, Manifest
from sayso.wire import Failed
from sayso_cli.connecting import database
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs
from sayso_shared.plugin_host.adapters.commands import declared
from sayso_shared.plugin_host.children import ChildTimedOut
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.installed.generations import Generations
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.plugin_host.installed.setting_values import from_text, schema_fault
from sayso_shared.plugin_host.registry import load_registry
from sayso_shared.settings.groups import PluginSettings
from sayso_shared.text import visible

COMMAND = "the command"  # Where the parser puts the chosen command. No field can have this name.


class Parser(argparse.ArgumentParser):
    """An argument parser that raises a PlainError where argparse would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise PlainError(f"{visible(message[0].upper() + message[1:])} (see `{self.prog} --help`).")


def run(settings: PluginSettings, id: str, arguments: list[str]) -> bool:
    """Run a command of the installed plugin with this id, and return whether there is such a plugin."""
    configure_logs("cli", settings.log_level)
    registry = load_registry(settings)
    with database() as connection:
        connection.commit()  # This keeps an embedded database up. No transaction stays open while the plugin runs.
        begin = connection.engine.begin

        def secrets(plugin: RegisteredPlugin) -> Mapping[str, Any]:
            with begin() as reading:
                return read_secrets(reading, settings, plugin.manifest.id)

        generations = Generations(registry, begin)
        generations.refresh()
        try:
            for plugin in registry.plugins:
                if plugin.is_installed and plugin.manifest.id == id:
                    _run(Hosting(registry, begin, secrets), plugin, arguments, ZoneInfo(settings.timezone))
                    return True
        finally:
            generations.close()
    return False


def parse(manifest: Manifest, arguments: list[str]) -> tuple[ActionManifest, dict[str, Any]]:
    """Return the command that the arguments name, and its fields. If they ask for help, print that and exit."""
    commands = declared(manifest)
    if not commands:
        raise PlainError(f"The plugin {manifest.id} has no commands.")
    parser = Parser(prog=f"sayso {manifest.id}", description=visible(manifest.summary), allow_abbrev=False)
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in commands:
        about = visible(" ".join(command.description.split()))
        # An option of the plugin's may be called "help"; -h still gives ours.
        own = choices.add_parser(
            _dashed(command.name),
            help=about.replace("%", "%%"),
            description=about,
            allow_abbrev=False,
            conflict_handler="resolve",
            argument_default=argparse.SUPPRESS,
        )
        own.set_defaults(**{COMMAND: command})
        for name, schema in command.schema.get("properties", {}).items():
            _add_option(own, name, schema, name in command.schema.get("required", []))
    fields = vars(parser.parse_args(arguments or ["--help"]))
    chosen: ActionManifest = fields.pop(COMMAND)
    for name, value in fields.items():
        if fault := schema_fault(chosen.schema["properties"][name], value):
            raise PlainError(f"--{_dashed(name)} {fault}.")
    return chosen, fields


def _add_option(parser: Parser, name: str, schema: dict[str, Any], required: bool) -> None:
    """Add the option for one field. A list's option is repeated, a boolean is a flag, and an object is JSON."""
    is_list = schema.get("type") == "array"
    each = schema.get("items", {}) if is_list else schema
    how: dict[str, Any] = {"action": "append" if is_list else "store", "type": lambda text: from_text(each, text)}
    if schema.get("type") == "boolean":
        how = {"action": argparse.BooleanOptionalAction}
    about = [schema.get("description", "")]
    if "enum" in each:
        about.append(f"One of: {', '.join(map(str, each['enum']))}.")
    if "default" in schema:
        about.append(f"The default is {schema['default']!r}.")
    words = visible(" ".join(about).strip()).replace("%", "%%")
    parser.add_argument(f"--{_dashed(name)}", dest=name, required=required, help=words, **how)


def _run(hosting: Hosting, plugin: RegisteredPlugin, arguments: list[str], zone: ZoneInfo) -> None:
    id = plugin.manifest.id
    command, fields = parse(plugin.manifest, arguments)
    if not (registered := hosting.registry.commands.get((id, command.name))):
        raise PlainError(f"That command needs the setting {command.requires}; see `sayso plugin configure {id}`.")
    try:
        said = hosting.call(registered, "run", Person(zone.key, datetime.datetime.now(zone)), fields=fields)
    except PlainError:
        raise
    except (Refused, NotGranted) as refusal:
        raise PlainError(visible(str(refusal)) or f"The plugin {id} refused.") from None
    except InvalidInput:
        raise PlainError(f"The plugin {id} does not take those options; see `sayso {id} --help`.") from None
    except (ChildTimedOut, NoReply):
        raise PlainError(f"The plugin {id} got no answer in time; check what it did before you repeat it.") from None
    except Exception as error:
        cause = f" with {visible(str(error))}" if isinstance(error, Failed) else ""
        raise PlainError(f"The plugin {id} failed{cause}; check what it did, and tell its author.") from None
    if said:
        print("\n".join("\t".join(map(visible, line.split("\t"))) for line in str(said).splitlines()))


def _dashed(name: str) -> str:
    return visible(name).replace("_", "-")
