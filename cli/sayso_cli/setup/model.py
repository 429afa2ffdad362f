"""Asks for a model's provider, key and name, which are tried together and kept together."""

import os

from sayso_cli.doctor.model_server import check_model
from sayso_cli.setup.questions import keep, prompt
from sayso_shared.errors import PlainError
from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.groups import load
from sayso_shared.settings.model_groups import ModelSettings
from sayso_shared.settings.model_providers import DEFAULT_PROVIDER, PROVIDERS, provider_name

# What was set for one provider is wrong for the next, which must above all not get the old key.
FOR_ONE_PROVIDER = ("model_api_key", "model_api_key_file", "model_url", "model_api", "model_name", "model_extra_fields")


def ask_for_model() -> None:
    """Ask until a model answers or the questions are skipped, and write its settings to .env."""
    print(f"\nA model can come from {', '.join(known.title for known in PROVIDERS.values())}.")
    print("If you skip its key, the built-in interpreter reads plain English.")
    while answers := _ask_questions():
        try:
            finding = check_model(load(ModelSettings, **_as_settings(answers)))
        except PlainError as error:
            print(error)
            continue
        print(f"Model: {finding.text}")
        if not finding.is_fault:
            for name, value in answers.items():
                keep(_variable(name), value, os.environ.get(_variable(name), ""))
            return


def _ask_questions() -> dict[str, str]:
    """Return the settings to change, where an empty value unsets one, or none if a needed answer is skipped."""
    current = _current("model_provider") or ("your own server" if _current("model_url") else DEFAULT_PROVIDER)
    chosen = _ask_provider(current)
    answers: dict[str, str] = {}
    if chosen and chosen != _known_name(current):
        answers = {"model_provider": chosen} | {name: "" for name in FOR_ONE_PROVIDER if _current(name)}
    name = chosen or _known_name(current)
    known = PROVIDERS[name or DEFAULT_PROVIDER]
    if name == "zai":
        print("At z.ai, create a Standard (pay-as-you-go) key.")
    if known.key_shape:
        if not (key := prompt("Model key", secret=True)):
            return {}
        answers["model_api_key"] = key
    if not known.model:
        if not (model := prompt(f"The model's name at {known.title} (Enter to skip or keep)")):
            return {}
        answers["model_name"] = model
    return answers


def _ask_provider(current: str) -> str | None:
    """Return the name of the provider that is typed, or None to keep the current one."""
    while typed := prompt(f"Provider (Enter for {current})"):
        if name := _known_name(typed):
            return name
        print(f"Type one of {', '.join(PROVIDERS)}. For another server, set SAYSO_MODEL_URL and run this again.")
    return None


def _known_name(typed: str) -> str | None:
    try:
        return provider_name(typed)
    except ValueError:
        return None


def _as_settings(answers: dict[str, str]) -> dict[str, str | None]:
    """Return the answers as `load` takes them."""
    return {name: value or ("{}" if name == "model_extra_fields" else None) for name, value in answers.items()}


def _current(name: str) -> str | None:
    return os.environ.get(_variable(name)) or read_env_file().get(_variable(name))


def _variable(name: str) -> str:
    return f"SAYSO_{name.upper()}"
