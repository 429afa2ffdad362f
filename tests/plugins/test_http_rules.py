"""Headers and delays, by the rules that the host and the stand-in share."""

import io

import pytest

from sayso import Api, Http, NotGranted, Preview, Proposal, Receipt, Reply, Secret, Settings, TryLater, define_plugin
from sayso.calls import Calls
from sayso.echoes import reply_text
from sayso.errors import LONGEST_DELAY
from sayso.http_rules import reply_headers, request_headers
from sayso.testing import Host, reply
from sayso.wire import Wire

API = Api("https://example.com", secret="key", header="X-Api-Key", prefix="")


class Keys(Settings):
    key: Secret = ""


class Send(Proposal):
    """Send."""

    permission = "plugin:sender:use"
    destination = "the service"
    recovery = "provider_idempotency"

    def preview(self) -> Preview:
        return Preview("Send", {})

    def execute(self, http: Http) -> Receipt:
        response = http.request("POST", "/things", headers={"Accept": "text/plain"})
        if response.status == 429:
            raise TryLater("Busy.", seconds=response.headers.get("x-wait"))
        response.json()
        return Receipt(response.headers, "1")


PLUGIN = define_plugin(
    id="sender", version="1.0.0", display_name="Sender", summary="Send.", settings=Keys, apis=[API], actions=[Send]
)


def send(*replies):
    waiting = list(replies)
    host = Host(PLUGIN, settings={"key": "s3cret"}, http=lambda request: waiting.pop(0))
    return host, host.approve(host.preview("send"))


def test_headers_go_both_ways_and_the_secret_only_one():
    echoes = {"X-API-Key": "hashed", "Location": "/next?key=s3cret", "Set-Cookie": "session=1"}
    host, outcome = send(reply({}, headers={"ETag": "7"} | echoes))
    assert host.requests[0].headers == {"Accept": "text/plain", "X-Api-Key": "s3cret"}
    assert outcome.receipt.lines == {"etag": "7"}
    assert reply_headers(Api("https://example.com"), "", echoes) == echoes


@pytest.mark.parametrize("echo", ["a/b+c&d=ef", r"a\/b+c&d=ef", "a/b+c&amp;d=ef", "a%2Fb%2Bc%26d%3Def"])
def test_a_body_loses_the_secret_unless_that_is_short_enough_to_be_there_by_chance(echo):
    assert reply_text(f"bad key {echo}!", "a/b+c&d=ef") == "bad key [secret]!"
    assert reply_text('{"page_token": 1}', "token") == '{"page_token": 1}'


@pytest.mark.parametrize(
    "headers",
    [
        *({name: "x"} for name in ("x-api-key", "X_API_KEY", "Host", "Content-Length", "X-HTTP-Method-Override", "A:")),
        *({"Note": value} for value in ("one\r\nHost: two", "one\n", "Jörg", "x" * 4097)),
        {f"H{number}": "x" for number in range(33)},
    ],
)
def test_a_header_that_could_change_the_request_is_refused(headers):
    with pytest.raises(NotGranted):
        request_headers(API, "s3cret", headers)


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("60", 60),
        ("Mon, 07 Jan 2030 09:02:00 GMT", 120),
        ("Mon, 07 Jan 2030 08:00:00 GMT", 0),
        ("9" * 500, LONGEST_DELAY),
        *((text, None) for text in ("", "-1", "nan", "soon")),
    ],
)
def test_retry_after_is_a_number_or_a_date_on_the_services_clock(asked, seconds):
    assert Reply(429, "", {"Retry-After": asked, "Date": "Mon, 07 Jan 2030 09:00:00 GMT"}).retry_after == seconds


@pytest.mark.parametrize(
    ("status", "headers", "state", "waits", "reason"),
    [
        (429, {}, "failed_safe", [0.5, 1, 2, 4], "Busy."),
        (429, {"X-Wait": "3", "Retry-After": "1"}, "failed_safe", [3, 3, 3, 4], "Busy."),
        (429, {"Retry-After": "100"}, "failed_safe", [100, 100], "Busy. Please ask again in 100 seconds."),
        (429, {"X-Wait": "7200"}, "failed_safe", [], "Busy. Please ask again in 2 hours."),
        (503, {"Retry-After": "200"}, "outcome_unknown", [200], ""),
    ],
)
def test_no_try_comes_sooner_than_was_asked(status, headers, state, waits, reason):
    host, outcome = send(*[reply(status=status, headers=headers)] * 5)
    assert (outcome.state, host.waits, outcome.reason) == (state, waits, reason)


@pytest.mark.parametrize(("given", "seconds"), [(60, 60), (None, 0), (-1, 0), ("nan", 0), ("inf", LONGEST_DELAY)])
def test_a_delay_crosses_the_pipe(given, seconds):
    def busy(request):
        raise TryLater("Busy.", seconds=given)

    Wire(io.BytesIO(), sent := io.BytesIO()).answer({}, busy)
    with pytest.raises(TryLater, match="Busy") as raised:
        Wire(io.BytesIO(sent.getvalue()), io.BytesIO()).call("calls", Calls.execute, {}, dict)
    assert raised.value.seconds == seconds
