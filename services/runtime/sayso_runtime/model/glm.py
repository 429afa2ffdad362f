"""What z.ai's GLM models need to be told about thinking, in any wire format."""

import re
from urllib.parse import urlsplit

from sayso_shared.settings.groups import ZAI_URL

NO_THINKING = {"thinking": {"type": "disabled"}}
# From this version on, GLM refuses NO_THINKING.
ALWAYS_THINKS = (5, 3)


def glm_version(host: str | None, model: str) -> tuple[int, int] | None:
    """Return the version of a GLM model that z.ai serves, or else None, since other servers refuse z.ai's fields."""
    found = re.match(r"glm-(\d+)(?:\.(\d+))?", model.lower())
    return (int(found[1]), int(found[2] or 0)) if found and host == urlsplit(ZAI_URL).hostname else None
