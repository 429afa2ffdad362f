"""The macros that draw what the stream sends. `render_template` would make a new context for every message."""

import functools
from collections.abc import Callable

from flask import get_template_attribute
from markupsafe import Markup


@functools.cache
def macro(template: str, name: str) -> Callable[..., Markup]:
    """Return a template's macro. It sees only its arguments, and nothing of the request."""
    found: Callable[..., Markup] = get_template_attribute(template, name)
    return found
