"""`sayso approval`: the rules under which an action needs a second person's approval."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_cli.printing import print_json

if TYPE_CHECKING:
    from sayso_shared.approvals.rules import ListedRule

app = typer.Typer(help="Have a second person approve some actions.")

Target = Annotated[str, typer.Argument(metavar="PLUGIN[.ACTION]", help="Such as typefully, or todo.propose_create.")]


@app.command()
def require(
    target: Target,
    approvers: Annotated[
        list[str],
        typer.Option("--from", metavar="NAME|admin", help="Who may approve. Repeat it for more; one of them decides."),
    ],
) -> None:
    """Require a second approval, or add approvers to a rule. An admin, who can sign in as anybody, can get round it."""
    from sayso_cli.connecting import database
    from sayso_shared.approvals.rules import ADMINS_CAN, list_rules, require_approval

    with database() as connection:
        require_approval(connection, target, approvers)
        [rule] = (each for each in list_rules(connection) if each.target == target)
    _print_rule(rule)
    print(ADMINS_CAN)


@app.command("list")
def list_(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show the rules, what each covers and who approves."""
    from sayso_cli.connecting import database
    from sayso_shared.approvals.rules import list_rules

    with database() as connection:
        rules = list_rules(connection)
    if as_json:
        print_json([asdict(rule) for rule in rules])
        return
    for rule in rules:
        _print_rule(rule)
    if not rules:
        print("Nothing needs a second approval; `sayso approval require` makes a rule.")


@app.command()
def remove(
    target: Target,
    approvers: Annotated[
        list[str] | None, typer.Option("--from", metavar="NAME|admin", help="Take only this approver off the rule.")
    ] = None,
) -> None:
    """Remove a rule. What was waiting under it is void, and has to be asked for again."""
    from sayso_cli.connecting import database
    from sayso_shared.approvals.rules import list_rules, remove_approval

    with database() as connection:
        remove_approval(connection, target, approvers or [])
        rule = next((each for each in list_rules(connection) if each.target == target), None)
    if rule:
        _print_rule(rule)
    else:
        print(f"The rule for {target} is removed.")


def _print_rule(rule: "ListedRule") -> None:
    print(f"{rule.target} needs a second approval from {' or '.join(rule.approvers)}.")
    print(f"  It covers {rule.covers}.")
    if rule.warning:
        print(f"  {rule.warning}")
