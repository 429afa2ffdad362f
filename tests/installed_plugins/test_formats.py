"""Every format that JSON Schema defines is checked."""

import pytest

from sayso_shared.plugin_host.formats import validator_of

GOOD_AND_BAD = {
    "date": ("2031-05-20", "2031-02-30"),
    "date-time": ("2031-05-20T09:00:00Z", "2031-05-20 9:00"),
    "time": ("09:00:00Z", "9 am"),
    "duration": ("P3D", "3 days"),
    "email": ("ada@example.org", "ada"),
    "idn-email": ("zoë@example.org", "zoë"),
    "hostname": ("example.org", "not a host"),
    "idn-hostname": ("bücher.example", "not a host"),
    "ipv4": ("192.0.2.1", "192.0.2"),
    "ipv6": ("2001:db8::1", "2001:db8"),
    "uri": ("https://example.org/a", "https://example.org/ü"),
    "uri-reference": ("/a?b", "a b"),
    "iri": ("https://bücher.example/ü", "/ü"),
    "iri-reference": ("/ü", "ü ü"),
    "uuid": ("123e4567-e89b-12d3-a456-426614174000", "123"),
    "uri-template": ("/a/{b}", "/a/{b"),
    "json-pointer": ("/a/0", "a"),
    "relative-json-pointer": ("1/a", "/a"),
    "regex": ("a+", "a("),
}


@pytest.mark.parametrize("format", GOOD_AND_BAD)
def test_a_value_must_fit_its_format(format):
    fits, (good, bad) = validator_of({"format": format}).is_valid, GOOD_AND_BAD[format]
    assert (fits(good), fits(bad), fits(7)) == (True, False, True)


def test_a_time_needs_no_offset():
    assert validator_of({"format": "time"}).is_valid("09:00:00")
