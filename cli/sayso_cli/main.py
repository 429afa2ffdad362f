"""The `sayso` command.

Commands import what they need when they run. That keeps `--help` quick, and lets `up` patch for gevent first.
"""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from sayso_cli.commands import (
    agents,
    always_on,
    approvals,
    attempts,
    data,
    doctor,
    init,
    mcp_server,
    pauses,
    plugins,
    services,
    status,
    tasks,
    understand,
    users,
)
from sayso_shared.errors import PlainError


class WithPlugins(TyperGroup):
    """The top-level group of commands, in which an installed plugin's id is a command too."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Return the built-in command of this name. If there is none, run the installed plugin's of that id."""
        if args[0] not in self.commands:
            from sayso_shared.settings.groups import PluginSettings, load

            if (settings := load(PluginSettings)).installed_plugins:
                from sayso_cli.plugins import plugin_commands

                if plugin_commands.run(settings, args[0], args[1:]):
                    raise typer.Exit
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=WithPlugins,
    help="A self-hosted assistant for Telegram and the web that acts only on your say-so, and only once.",
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(services.app)
app.add_typer(init.app)
app.add_typer(doctor.app)
app.add_typer(understand.app)
app.add_typer(status.app)
app.add_typer(pauses.app)
app.add_typer(data.app)
app.add_typer(mcp_server.app)
app.add_typer(always_on.app, name="service")
app.add_typer(users.app, name="user")
app.add_typer(approvals.app, name="approval")
app.add_typer(agents.app, name="agent")
app.add_typer(attempts.app, name="attempt")
app.add_typer(tasks.app, name="task")
app.add_typer(plugins.app, name="plugin")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"Sayso {version('sayso')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> NoReturn:
    """Run the command line, and exit. Every failure is printed as a sentence, never as a traceback."""
    # Imports make many objects and little garbage. Searching them, as they load and at exit, is a fifth of a command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack the letters of somebody's name.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that unfinished files are removed.
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="sayso", standalone_mode=False))
    except PlainError as error:
        _fail(str(error))
    except typer.Abort:
        _fail("\nStopped at a question that was not answered.")
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        fault = " ".join(error.format_message().split()).rstrip(".")
        _fail(f"{fault} (see `{context.command_path if context else 'sayso'} --help`).", status=2)
    except OSError as error:
        _fail(f"Sayso could not use {error.filename or 'a file'} ({error.strerror}); put that right and try again.")
    except Exception as error:
        from sayso_shared.redaction import describe  # A traceback's last line can quote a secret.

        _fail(f"Sayso failed in a way that it did not expect; please report this: {describe(error)}.")


def _fail(sentence: str, status: int = 1) -> NoReturn:
    print(sentence, file=sys.stderr)
    sys.exit(status)
