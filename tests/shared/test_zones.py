import zoneinfo
from datetime import datetime
from importlib.resources import files

import pytest

from sayso_shared.errors import PlainError
from sayso_shared.people.validation import check_details
from sayso_shared.people.zones import ALSO_CALLED, check_stored_zone, find_zone, list_meanings
from sayso_shared.settings.groups import CoreSettings, load


@pytest.fixture(params=["setting", "entry"])
def look_up(request, monkeypatch, tmp_path):
    """Settings and `init` go one way. `user add`, `user change`, the people file and the console go the other."""
    monkeypatch.chdir(tmp_path)

    def look_up(words):
        monkeypatch.setenv("SAYSO_TIMEZONE", words)
        return (
            load(CoreSettings).timezone if request.param == "setting" else check_details("Bo", 1, None, words).timezone
        )

    return look_up


def test_a_zone_means_the_same_on_every_way_in(look_up):
    for words in ("EST", "edt", "US/Eastern", "America/New York", "new york", "EST5EDT"):
        assert look_up(words) == "America/New_York"
    others = {"Tokyo": "Asia/Tokyo", "Calcutta": "Asia/Kolkata", "Oslo": "Europe/Oslo", "Etc/UTC": "UTC"}
    others |= {"GMT": "UTC", "Wellington": "Pacific/Auckland", "New Zealand": "Pacific/Auckland"}
    assert {words: look_up(words) for words in others} == others
    assert (look_up("Etc/GMT+2"), look_up("Etc/GMT-2")) == ("Etc/GMT+2", "Etc/GMT-2")


def test_an_ambiguous_zone_is_refused_with_its_meanings(look_up):
    with pytest.raises(PlainError, match=r"America/Denver or America/Phoenix, since .* ambiguous"):
        look_up("MST")


def test_what_is_no_zone_is_refused(look_up):
    for words in ("GMT+2", "UTC-5", "Eastern", "localtime", "Factory", "posix/EST", "東京", "WEST", "GMT+٣"):
        with pytest.raises(PlainError, match="such as Europe/Berlin"):
            look_up(words)


def test_every_name_in_the_database_keeps_its_clocks_and_can_be_typed_again():
    def offsets(name):
        return [datetime(2031, month, 15, tzinfo=zoneinfo.ZoneInfo(name)).utcoffset() for month in (1, 7)]

    names = {*(files("tzdata") / "zones").read_text().split(), *ALSO_CALLED}
    for name in names - {"Factory", "EST", "MST"}:
        [zone] = list_meanings(name)
        assert (offsets(zone), find_zone(zone)) == (offsets(name), zone), name


def test_a_stored_zone_stays_as_it_is():
    assert [check_stored_zone(name) for name in ("EST", "MST", "Tokyo")] == ["EST", "MST", "Asia/Tokyo"]
