"""Finds the steps of an errand, as in "Ask files to list the folder, then ask files to write a file"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sayso.manifest import Manifest
from sayso_runtime.interpreter.team import NUMBERS
from sayso_runtime.interpreter.wishes import TEAM, AddWish, Call, Drafted


def split_steps(text: str, plugins: Sequence[Manifest], teammates: Sequence[str] = ()) -> list[str]:
    """Return the requests in a message. Only a name starts another, since any content may have a "then"."""
    asking = rf"(?:ask|tell|remind) (?:{'|'.join(map(re.escape, teammates))}) to "
    if teammates and re.match(rf"(?i)(?:please )?{asking}", text):
        return re.split(rf"(?i)(?:[,;.]?\s(?:and then|and|then)\s|[,;.]\s|\n)(?={asking})", text)
    if not plugins:
        return [text]
    names = "|".join(re.escape(plugin.display_name) for plugin in plugins)
    return re.split(rf"(?i)(?:[,;.]\s|\s)(?:and )?then,? (?=(?:ask|tell|use) (?:{names}) to )", text)


def split_todos(wish: Drafted | Call, *, has_lists: bool) -> Sequence[Drafted | Call]:
    """Return a wish for each todo if no action takes them all. A hand-over holds one, and a batch needs `lists`."""
    if isinstance(wish, AddWish) and (wish.person is not None or not has_lists):
        return [replace(wish, items=(item,)) for item in wish.items]
    if isinstance(wish, Call) and wish.plugin == TEAM and NUMBERS.fullmatch(named := wish.input.get("todo", "")):
        numbers = dict.fromkeys(re.findall(r"#?\d+", named))
        return [replace(wish, input=wish.input | {"todo": number}) for number in numbers]
    return [wish]
