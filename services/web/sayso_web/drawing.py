"""Helps the templates that draw what the stream sends, which run several times in every journey."""

import datetime
import functools
from collections.abc import Callable

from flask import get_template_attribute
from markupsafe import Markup


@functools.cache
def macro(template: str, name: str) -> Callable[..., Markup]:
    """Return a template's macro. Unlike `render_template` it needs no new context, and sees nothing of the request."""
    found: Callable[..., Markup] = get_template_attribute(template, name)
    return found


def day(date: datetime.date, today: datetime.date) -> str:
    """Return a day as every page writes it, such as "Mon 4 Jan". It names the year unless that is this one."""
    name = date.strftime(f"%a {date.day} %b")
    return name if date.year == today.year else f"{name} {date.year}"
