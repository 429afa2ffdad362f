"""Finds a time zone from its name, a city or an abbreviation. Every way of giving Sayso a zone comes through here."""

import difflib
import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from sayso_shared.errors import PlainError

# What people call a zone, beyond its names in the time zone database. These win over that database, in which EST is a
# fixed offset without summer time. A name that is listed under several zones is ambiguous.
ALSO_CALLED = {
    "Africa/Johannesburg": "cape town, durban, pretoria, sast",
    "America/Argentina/Cordoba": "cordoba",
    "America/Argentina/San_Juan": "san juan",
    "America/Chicago": "austin, dallas, houston, minneapolis, nashville, new orleans, central time, cst, cdt, cst6cdt",
    "America/Denver": "salt lake city, mountain time, mst, mdt, mst7mdt",
    "America/Los_Angeles": (
        "san francisco, seattle, san diego, las vegas, california, la, sf, pacific time, pst, pdt, pst8pdt"
    ),
    "America/New_York": (
        "boston, miami, atlanta, philadelphia, washington dc, nyc, new york city, eastern time, est, edt, est5edt"
    ),
    "America/Phoenix": "arizona, mst",
    "America/Puerto_Rico": "san juan",
    "America/Sao_Paulo": "rio, rio de janeiro, brasilia, brt",
    "America/Toronto": "ottawa, quebec",
    "America/Vancouver": "victoria",
    "Asia/Dubai": "abu dhabi",
    "Asia/Ho_Chi_Minh": "hanoi",
    "Asia/Hong_Kong": "hkt",
    "Asia/Jerusalem": "ist",
    "Asia/Karachi": "islamabad, lahore",
    "Asia/Kolkata": "india, delhi, new delhi, mumbai, bangalore, bengaluru, chennai, hyderabad, pune, ist",
    "Asia/Seoul": "korea, kst",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou, cst",
    "Asia/Singapore": "sgt",
    "Asia/Tokyo": "osaka, kyoto, jst",
    "Atlantic/Reykjavik": "iceland",
    "Australia/Brisbane": "aest",
    "Australia/Melbourne": "victoria",
    "Australia/Perth": "awst",
    "Australia/Sydney": "aest, aedt",
    "Europe/Amsterdam": "rotterdam, the hague",
    "Europe/Berlin": "germany, munich, munchen, hamburg, frankfurt, cologne, koln, stuttgart, cet, cest",
    "Europe/Dublin": "ist",
    "Europe/Istanbul": "ankara",
    "Europe/Lisbon": "porto",
    "Europe/London": "uk, manchester, edinburgh, glasgow, bst",
    "Europe/Madrid": "barcelona, seville, cordoba",
    "Europe/Moscow": "msk",
    "Europe/Paris": "france, lyon, marseille",
    "Europe/Rome": "italy, milan, naples",
    "Europe/Warsaw": "krakow",
    "Europe/Zurich": "geneva, bern, basel",
    "Pacific/Auckland": "new zealand, wellington, nzst, nzdt",
}
# The regions whose zones are named after cities, unlike US/Eastern or Brazil/West.
REGIONS = ("Africa/", "America/", "Antarctica/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")
# Australia/West and the like name no city, and WEST is Lisbon's summer time.
NOT_CITIES = ("/North", "/South", "/West", "/Center")


def list_meanings(words: str) -> list[str]:
    """Return the zones that these words name: none if they are unknown, and several if they are ambiguous."""
    return sorted(_meanings().get(_key(words), ()))


def find_zone(words: str) -> str | None:
    """Return the zone that these words name, or None unless there is exactly one."""
    meanings = list_meanings(words)
    return meanings[0] if len(meanings) == 1 else None


def is_known_zone(name: str) -> bool:
    """Return whether a stored zone can be used here. An update of the time zone database may have dropped it."""
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True


def suggest_zones(words: str) -> list[str]:
    """Return up to four zones whose names are spelt much like these words."""
    if re.search(r"\d", words):  # "UTC+2" is spelt much like UTC, and is two hours off.
        return []
    close = difflib.get_close_matches(_key(words)[:60], _meanings(), n=8, cutoff=0.75)
    return list(dict.fromkeys(zone for key in close for zone in sorted(_meanings()[key])))[:4]


def describe_wanted(words: str) -> str:
    """Return what to give in place of words that name no single zone, as a phrase that does not quote them."""
    if meanings := list_meanings(words):
        return f"{' or '.join(meanings)}, since the name given is ambiguous"
    return "a name such as Europe/Berlin, or a big city"


def check_zone(words: str) -> str:
    """Return the zone that these words name, or raise a PlainError that says what to give instead."""
    if zone := find_zone(words):
        return zone
    raise PlainError(f"A time zone must be {describe_wanted(words)}.")


def check_stored_zone(name: str) -> str:
    """Return a zone that Sayso once stored, as it is: under another name, it could give a time another moment."""
    return name if name in _current_names() else check_zone(name)


def _key(words: str) -> str:
    """Return the words without case, accents or punctuation, except for the sign of an offset."""
    return "".join(re.findall(r"[a-z\d]|[+-](?=\d)", unicodedata.normalize("NFKD", words).casefold()))


@cache
def _meanings() -> dict[str, set[str]]:
    """Return the zones that each known name can mean, by the name's `_key`."""
    official, colloquial = defaultdict(set), defaultdict(set)
    for name, zone in _current_names().items():
        official[_key(name)].add(zone)
        if name.startswith(REGIONS) and not name.endswith(NOT_CITIES):
            official[_key(name.rpartition("/")[2])].add(zone)
    for zone, names in ALSO_CALLED.items():
        for name in names.split(","):
            colloquial[_key(name)].add(zone)
    return {**official, **colloquial}


@cache
def _current_names() -> dict[str, str]:
    """Return every name in the time zone database, each with the name that its zone has today.

    Only today's names are stored, since many a Postgres lacks the older ones, such as US/Eastern.
    """
    database = files("tzdata.zoneinfo")
    places = re.findall(r"^\w\w\t\S+\t(\S+)", (database / "zone.tab").read_text("utf-8"), re.MULTILINE)
    source = (database / "tzdata.zi").read_text("utf-8")
    zones = {name: name for name in re.findall(r"^Z (?!Factory)(\S+)", source, re.MULTILINE)}
    links = {name: zone for zone, name in re.findall(r"^L (\S+) (\S+)", source, re.MULTILINE)}
    # A place keeps its own name, even if the database links it to another with the same clocks, as Oslo to Berlin.
    names = zones | links | {place: place for place in places}
    return {name: "UTC" if zone in ("Etc/UTC", "Etc/GMT") else zone for name, zone in names.items()}
