"""Lists what others still have to do for the person."""

import datetime

from pydantic import Field

from sayso import Answer, HandedOver, Person, Read, Shortcut, Team, shorten, show_day

TITLE = "Waiting for"
PAGE = 15


class Waiting(Read):
    """List what the person has handed over to others, and is not done yet."""

    permission = "todo:hand-over"

    page: int = Field(default=1, ge=1, le=10_000)

    def answer(self, person: Person, team: Team) -> Answer:
        waiting = team.handed_over()
        if not waiting:
            return Answer(TITLE, text="You are not waiting for anything that you have handed over.")
        page = min(self.page, (len(waiting) - 1) // PAGE + 1)
        shown, rest = waiting[(page - 1) * PAGE : page * PAGE], waiting[page * PAGE :]
        lines = [(each.state.capitalize(), _line(each, person.today)) for each in shown]
        more = [Shortcut(f"Show {min(len(rest), PAGE)} more", "waiting", {"page": page + 1})] if rest else []
        return Answer(TITLE, lines, shortcuts=more)


def _line(handed: HandedOver, today: datetime.date) -> str:
    line = f"{shorten(handed.receiver, 40)}: {shorten(handed.description, 120)}"
    if handed.date is None:
        return line
    return f"{line} ({'was ' if handed.date < today else ''}due {show_day(handed.date)})"
