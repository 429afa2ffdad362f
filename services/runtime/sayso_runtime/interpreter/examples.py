"""What a message can mean, and the example sentences in `examples.toml` that show each meaning."""

import enum
import random
import re
import tomllib
from functools import cache
from importlib.resources import files

from sayso_runtime.interpreter.words import fold

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# How many sentences are made of a line with placeholders, and of one that has nothing else and so shows less.
_FILLINGS, _BARE_FILLINGS = 3, 10


class Meaning(enum.StrEnum):
    """What a person means by a message. Each value heads its examples."""

    ADD = enum.auto()
    ENSURE = enum.auto()
    NEW_LIST = enum.auto()
    SHOW = enum.auto()
    SEARCH = enum.auto()
    SHOW_FINISHED = enum.auto()
    SHOW_LISTS = enum.auto()
    COMPLETE = enum.auto()
    REOPEN = enum.auto()
    DELETE = enum.auto()
    CLEAR = enum.auto()
    DELETE_LIST = enum.auto()
    RENAME_LIST = enum.auto()
    SKIP = enum.auto()
    MOVE_RING = enum.auto()
    # These change a saved todo or a draft.
    MOVE = enum.auto()
    RENAME = enum.auto()
    NOTE = enum.auto()
    NO_NOTE = enum.auto()
    IMPORTANT = enum.auto()
    NOT_IMPORTANT = enum.auto()
    NO_DATE = enum.auto()
    NO_TIME = enum.auto()
    NO_REPEAT = enum.auto()
    # These are about a draft.
    CORRECT = enum.auto()
    INSTEAD = enum.auto()
    ALSO = enum.auto()
    LEAVE_OUT = enum.auto()
    KEEP_ONLY = enum.auto()
    DROP = enum.auto()
    RETRY = enum.auto()
    YES = enum.auto()
    NO = enum.auto()
    OKAY = enum.auto()
    # These only get a reply.
    THANKS = enum.auto()
    GREETING = enum.auto()
    FAREWELL = enum.auto()
    HELP = enum.auto()
    UNDO = enum.auto()
    CLOSE_ACCOUNT = enum.auto()
    SET_ZONE = enum.auto()
    SET_DIGEST = enum.auto()
    GET_CALENDAR = enum.auto()
    OTHER = enum.auto()
    # These are about the other people here.
    HAND_OVER = enum.auto()
    WAITING = enum.auto()
    SHARE = enum.auto()
    UNSHARE = enum.auto()
    MEMBERS = enum.auto()
    INBOX = enum.auto()
    MENTION = enum.auto()  # It names one of them, but asks nothing of them. It stays last.


TEAM_MEANINGS = [*Meaning][[*Meaning].index(Meaning.HAND_OVER) :]


def example_sentences() -> list[tuple[str, Meaning]]:
    """Return every example, with its placeholders filled in a way that no other line affects."""
    return [(sentence, meaning) for meaning in Meaning for line in _lines(meaning) for sentence in _filled(line)]


@cache
def wording(meaning: Meaning) -> frozenset[str]:
    """Return the words with which the examples express this meaning, as opposed to those that name something."""
    return frozenset(re.findall(r"[a-z][a-z'-]*|->", fold(_PLACEHOLDER.sub(" ", " ".join(_lines(meaning))))))


def button_label(meaning: Meaning) -> str:
    """Return what the button for this meaning says. Meanings with much the same outcome share one."""
    return next((label for label, its in _read_file()["buttons"].items() if meaning in its.split()), "Something else")


def _lines(meaning: Meaning) -> list[str]:
    return _read_file()["meanings"][meaning].splitlines()


def _filled(line: str) -> list[str]:
    if either := re.search(r"\(([^()]*\|[^()]*)\)", line):
        return [each for words in either[1].split("|") for each in _filled(line.replace(either[0], words, 1))]
    fillers, chance = _read_file()["fillers"], random.Random(line)

    def pick(placeholder: re.Match[str]) -> str:
        return chance.choice(fillers[placeholder[1]].split(",")).strip().replace(" +", ",")

    count = _FILLINGS if _PLACEHOLDER.sub("", line).strip() else _BARE_FILLINGS
    return list(dict.fromkeys(_PLACEHOLDER.sub(pick, line) for _ in range(count)))


@cache
def _read_file() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
