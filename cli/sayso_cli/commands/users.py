"""`sayso user`, which manages people, their links and their permissions."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import PERMISSIONS

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from sayso_shared.people.people import StoredPerson

app = typer.Typer(help="Manage the people who may use Sayso.")

Name = Annotated[str, typer.Argument(help="The person's name, in any letter case. Quote one that has spaces.")]
Permission = Annotated[str, typer.Argument(help=f"One of: {', '.join(PERMISSIONS)}, plugin:ID:use.")]


@app.command()
def add(
    name: Name,
    role: Annotated[str, typer.Option(help="operator or admin.")] = "operator",
    timezone: Annotated[str | None, typer.Option(help="A zone or a city. The default is SAYSO_TIMEZONE.")] = None,
    telegram_id: Annotated[str | None, typer.Option(help="Link this Telegram user, with no invite.")] = None,
) -> None:
    """Add a person."""
    from sayso_cli.connecting import database
    from sayso_cli.data.people_files import read_telegram_id
    from sayso_shared.people.people import add_person
    from sayso_shared.people.validation import check_details
    from sayso_shared.settings.groups import CoreSettings, load

    account = None if telegram_id is None else read_telegram_id(telegram_id)
    name = check_details(name, account, role, timezone).name
    with database() as connection:
        add_person(connection, name, role=role, timezone=timezone or load(CoreSettings).timezone, telegram_id=account)
    print(f"Added {name}. `sayso user invite` links their Telegram, and `sayso user login` signs them in on the web.")


@app.command()
def change(
    name: Name,
    new_name: Annotated[str | None, typer.Option("--name", metavar="NEW", help="A name that nobody else has.")] = None,
    role: Annotated[str | None, typer.Option(help="operator or admin.")] = None,
    timezone: Annotated[str | None, typer.Option(help="A zone, such as Asia/Tokyo, or a city.")] = None,
) -> None:
    """Change a person's name, role or time zone, at once."""
    from sayso_shared.people.people import change_person, rename
    from sayso_shared.people.validation import check_details

    if new_name is None and role is None and timezone is None:
        raise PlainError("Say what to change, with --name, --role or --timezone.")
    details = check_details(name if new_name is None else new_name, None, role, timezone)
    with _person(name) as (connection, person):
        renamed = new_name is not None and rename(connection, person.id, details.name)
        changed = change_person(connection, person, details)
        _warn_if_last_admin_is_gone(connection, person)
    called = person.name if new_name is None else details.name
    if new_name is not None:
        print(f"{person.name} {'is now' if renamed else 'was already'} named {called}.")
    if details.role or details.timezone:
        role, timezone = details.role or person.role, details.timezone or person.timezone
        print(f"{called} {'is now' if changed else 'was already'} an {role}, in {timezone}.")


@app.command()
def invite(name: Name) -> None:
    """Print a one-time link that joins a person's Telegram to Sayso."""
    from sayso_shared.people.sign_in import issue_invite
    from sayso_shared.settings.groups import TelegramSettings, load

    telegram = load(TelegramSettings)
    with _person(name, active=True) as (connection, person):
        if person.telegram_id:
            raise PlainError(f"{person.name} already has a Telegram link; `sayso user unlink` removes it.")
        code = issue_invite(connection, person.id)
    print(f"This invite for {person.name} works once, for a day.")
    if telegram.telegram_token is None:
        print(f"Set SAYSO_TELEGRAM_TOKEN and restart Sayso. Then they send the bot: /start {code}")
    elif bot := _bot_name():
        print(f"They open https://t.me/{bot}?start={code}\nor send the bot: /start {code}")
    else:
        print(f"Telegram did not give the bot's name, so there is no link. They send the bot: /start {code}")


@app.command()
def login(name: Name) -> None:
    """Print a link that signs a person in on the web. It works once, for ten minutes."""
    from sayso_shared.people.sign_in import issue_login
    from sayso_shared.settings.groups import CoreSettings, load

    with _person(name, active=True) as (connection, person):
        code = issue_login(connection, person.id)
    print(f"{load(CoreSettings).web_address}/login/{code}")


@app.command("import")
def import_(file: Annotated[Path, typer.Argument(help="A CSV file in UTF-8.")]) -> None:
    """Add and link people from a spreadsheet.

    The columns are name, telegram_id and, optionally, role and timezone. A person who is already here takes the role
    and zone that the file gives. All rows are imported or none, and repeating an import changes nothing.
    """
    from sayso_cli.connecting import database
    from sayso_cli.data.people_files import read_people
    from sayso_shared.people.people import import_people
    from sayso_shared.settings.groups import CoreSettings, load

    people = read_people(file)
    with database() as connection:
        counts = import_people(connection, people.entries, load(CoreSettings).timezone)
    print(f"People: {counts['added']} added, {counts['changed']} changed, {counts['unchanged']} unchanged.")
    if unread := ", ".join(people.unread_columns):
        print(f"Not read: {unread}. Sayso reads the columns name, telegram_id, role and timezone.", file=sys.stderr)
    if names := people.phone_like:
        who = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
        advice = "Sayso cannot reach a phone number: use `sayso user unlink`, then `sayso user invite`."
        print(f"The id given for {who} looks like a phone number without its +. {advice}", file=sys.stderr)


@app.command("list")
def list_(as_json: Annotated[bool, typer.Option("--json", help="Print an array of objects.")] = False) -> None:
    """List everybody."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_shared.people.people import list_people

    with database() as connection:
        everybody = list_people(connection)
    if as_json:
        print_json(everybody)
        return
    rows = [
        vars(p) | {"active": "yes" if p.active else "no", "revoked": ",".join(p.revoked) or None} for p in everybody
    ]
    print_table(rows, ["id", "role", "active", "telegram_id", "timezone", "revoked", "name"], "There is nobody yet.")
    if unreachable := ", ".join(person.name for person in everybody if person.unreachable):
        print(f"Unreachable in Telegram: {unreachable}. Ask them to send the bot /start, or `sayso user unlink` them.")


@app.command()
def unlink(name: Name) -> None:
    """Remove a person's Telegram link, and sign them out on the web."""
    from sayso_shared.people import people

    with _person(name) as (connection, person):
        changed = people.unlink(connection, person.id)
    print(f"{person.name} {'is unlinked' if changed else 'had no Telegram link'}, and is signed out on the web.")


@app.command()
def disable(name: Name) -> None:
    """Shut a person out, at once, and remove their agents. Their todos stay."""
    _set_active(name, False)


@app.command()
def enable(name: Name) -> None:
    """Let a disabled person back in."""
    _set_active(name, True)


@app.command()
def grant(name: Name, permission: Permission) -> None:
    """Let a person use a plugin, or give a permission back."""
    _set_permission(name, permission, True)


@app.command()
def revoke(name: Name, permission: Permission) -> None:
    """Take a permission from a person, at once."""
    _set_permission(name, permission, False)


def _set_active(name: str, active: bool) -> None:
    from sayso_shared.people.people import set_active

    with _person(name) as (connection, person):
        changed = set_active(connection, person.id, active)
        _warn_if_last_admin_is_gone(connection, person)
    print(f"{person.name} {'is now' if changed else 'was already'} {'enabled' if active else 'disabled'}.")


def _warn_if_last_admin_is_gone(connection: "Connection", before: "StoredPerson") -> None:
    """Say so if the change to this person, who is given as they were before it, has left no active admin."""
    from sayso_shared.people.people import list_people

    if before.role == "admin" and not any(each.active and each.role == "admin" for each in list_people(connection)):
        advice = "`sayso user change NAME --role admin` makes one."
        print(f"No admin is left to get alerts or open the console; {advice}", file=sys.stderr)


def _set_permission(name: str, permission: str, granted: bool) -> None:
    from sayso_shared.people.granting import set_permission
    from sayso_shared.people.plugin_users import HOOKS_STAY, find_hooked

    with _person(name) as (connection, person):
        changed = set_permission(connection, person.id, permission, granted)
        is_hooked = permission in find_hooked(connection)
    print(f"{person.name} {'now' if changed else 'already'} {'has' if granted else 'lacks'} {permission}.")
    if is_hooked and not granted:
        print(HOOKS_STAY)


@contextmanager
def _person(name: str, *, active: bool = False) -> Iterator[tuple["Connection", "StoredPerson"]]:
    """Yield a transaction and the person of this name. With `active`, a disabled person is refused."""
    from sayso_cli.connecting import database
    from sayso_shared.people.people import find_person

    with database() as connection:
        person = find_person(connection, name)
        if active and not person.active:
            raise PlainError(f"{person.name} is disabled; run `sayso user enable` first.")
        yield connection, person


def _bot_name() -> str | None:
    """Return the bot's user name, or None if Telegram does not give it."""
    from sayso_shared.settings.groups import TelegramSettings, load
    from sayso_shared.telegram.client import Telegram, TelegramError

    try:
        return str(Telegram(load(TelegramSettings)).call("getMe")["username"])
    except TelegramError:
        return None
