"""`sayso status`, which shows how Sayso is doing."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sayso_shared.admin.token_use import TokenUse

MOST_PEOPLE = 10

app = typer.Typer()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    days: Annotated[int, typer.Option(min=1, max=365, help="How many days of tokens to show.")] = 7,
) -> None:
    """Show troubles, waiting work, workers and tokens used."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_cli.troubles import find_troubles, print_troubles
    from sayso_shared.admin.status import in_words, list_troubled_attempts, read_status
    from sayso_shared.admin.token_use import read_token_use
    from sayso_shared.errors import TemporaryError
    from sayso_shared.settings.groups import CoreSettings, load

    try:
        with database() as connection:
            troubles = find_troubles(connection)
            now, troubled = read_status(connection), list_troubled_attempts(connection)
            tokens = read_token_use(connection, load(CoreSettings).user_tokens_per_day, days)
    except TemporaryError:
        if as_json:
            print_json({"troubles": find_troubles(None)})
        else:
            print_troubles(find_troubles(None))
        raise
    if as_json:
        print_json({"troubles": troubles} | vars(now) | {"attempts": troubled, "tokens": tokens})
        return
    print_troubles(troubles)
    print()
    steps = [
        {"step": name, "waiting": step.waiting, "oldest": in_words(step.oldest_seconds) if step.waiting else None}
        for name, step in now.steps.items()
    ]
    print_table(steps, ["step", "waiting", "oldest"], "")
    print("\nWorkers:", ", ".join(f"{count} {kind}" for kind, count in now.workers.items()))
    print("Paused:", ", ".join(name for name, paused in now.paused.items() if paused) or "nothing")
    print(f"Attempts: {now.stuck_attempts} stuck, {now.unknown_attempts} with an unknown outcome\n")
    columns = ["id", "state", "person", "plugin", "action", "created_at", "reference"]
    print_table(troubled, columns, "No attempt needs an admin.")
    _print_tokens(tokens)


def _print_tokens(use: "TokenUse") -> None:
    from sayso_cli.printing import print_table
    from sayso_shared.admin.token_use import list_heaviest

    period = "today" if len(use.days) == 1 else f"in the last {len(use.days)} days"
    if not use.people:
        print(f"\nNo model tokens were used {period}.")
        return
    limit = f"each person may use {use.daily_limit:,} a day" if use.daily_limit else "there is no daily limit"
    print(f"\nTokens {period}, by UTC; {limit}.\n")
    days = [
        {"day": day.day, "input": f"{day.input_tokens:,}", "output": f"{day.output_tokens:,}"}
        for day in use.days
        if day.total
    ]
    print_table(days, ["day", "input", "output"], "")
    print()
    people = [
        {
            "person": each.person,
            "input": f"{each.input_tokens:,}",
            "output": f"{each.output_tokens:,}",
            "today": f"{each.today:,}{' (at the limit)' if each.at_limit else ''}",
        }
        for each in list_heaviest(use, MOST_PEOPLE)
    ]
    print_table(people, ["person", "input", "output", "today"], "")
    if others := len(use.people) - len(people):
        print(f"--json lists {others:,} more.")
