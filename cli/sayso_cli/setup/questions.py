"""Asks for a value at the terminal, and keeps it in `.env`."""

import sys

import typer

from sayso_shared.settings.env_file import write_to_env_file


def prompt(question: str, *, secret: bool = False) -> str:
    """Return what is typed in answer, which is empty if the question is skipped."""
    question += " (not shown; Enter to skip or keep)" if secret else ""
    typed: str = typer.prompt(question, default="", show_default=False, hide_input=secret and sys.stdin.isatty())
    return typed.strip()


def keep(setting: str, value: str, in_environment: str) -> None:
    """Write a setting to .env, and say so if its value in the environment would win."""
    write_to_env_file(setting, value)
    if in_environment not in ("", value):
        print(f"Unset {setting} in your environment, or that value is used instead of the one in .env.")
