import base64
import contextlib
import gzip
import itertools
import logging
import select
import socket
import ssl
import subprocess
import sys
import threading
import time
import traceback
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import gevent.resolver.thread
import gevent.socket
import pytest
import trustme

from sayso_shared.errors import PlainError
from sayso_shared.http import HttpClient, HttpError, NoResponse, NotSent, TimedOut, TooLarge, lookups, transport
from sayso_shared.http.environment import https_proxy_for
from tests.fakes.server import HangUp, Incoming, Server, answer, drip

OK = b"HTTP/1.1 200 OK\r\n"
SECRET = "very-secret"


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def trusted(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield authority


@pytest.fixture
def serve():
    """Start a server that records what it is sent in `seen`."""

    def start(respond=lambda _: answer(200, b"fine"), certificate=None):
        tls = None
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(tls)
        server = Server(lambda request: server.seen.append(request) or respond(request), tls)
        server.seen = []
        return servers.enter_context(server)

    with contextlib.ExitStack() as servers:
        yield start


@pytest.fixture(params=["http", "https"])
def certificate(request):
    return request.getfixturevalue("trusted").issue_cert("127.0.0.1") if request.param == "https" else None


def post(client, **options):
    return client.request("POST", "/path", **{"content": b"body", "timeout": 5} | options)


def then_hang_up(*parts):
    def respond(_):
        yield from parts
        raise HangUp

    return respond


def tunnel(request):
    with socket.create_connection(("127.0.0.1", int(request.path.rpartition(":")[2]))) as upstream:
        yield OK + b"\r\n"
        other = {upstream: request.connection, request.connection: upstream}
        while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
            other[source].sendall(data)
    raise HangUp


def test_calls_share_a_connection_and_keep_no_cookies(serve, certificate):
    server = serve(lambda _: answer(201, b"made", {"Set-Cookie": "a=b"}), certificate)
    client = HttpClient(f"{server.url}/base", {"X-Key": "k"})
    first, _ = post(client, headers={"X-Once": "1"}), post(client)
    assert (first.status_code, first.content, first.headers["set-cookie"]) == (201, b"made", "a=b")
    assert [(r.path, r.body, r.headers["X-Key"], r.headers["X-Once"], r.headers["Cookie"]) for r in server.seen] == [
        ("/base/path", b"body", "k", "1", None),
        ("/base/path", b"body", "k", None, None),
    ]
    assert server.connections == 1


def test_a_request_leaves_in_one_write_without_delay(serve, monkeypatch):
    writes, sendall = [], gevent.socket.socket.sendall

    def spy(connection, data):
        writes.append((data.endswith(b"body"), bool(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))))
        sendall(connection, data)

    monkeypatch.setattr(gevent.socket.socket, "sendall", spy)
    post(HttpClient(serve().url))
    assert writes == [(True, True)]


def test_downloads_and_multipart_uploads_arrive_whole(serve, certificate):
    content = bytes(range(256)) * 12_000
    server = serve(lambda _: answer(200, content), certificate)
    client = HttpClient(server.url)
    assert client.request("GET", "/file", params={"q": "a b"}, timeout=5, limit=len(content)).content == content
    client.request("POST", "/up", data={"model": "m"}, files={"file": content}, timeout=5, limit=len(content))
    download, upload = server.seen
    assert download.path == "/file?q=a+b"
    assert upload.headers.get_content_type() == "multipart/form-data"
    assert content in upload.body


@pytest.mark.parametrize(
    "framing",
    [
        b"Transfer-Encoding: chunked\r\n\r\n2\r\nfi\r\n2\r\nne\r\n0\r\n\r\n",
        b"Transfer-Encoding: identity\r\n\r\nfine",
        b"\r\nfine",
    ],
)
def test_a_reply_needs_no_length(serve, framing):
    assert post(HttpClient(serve(then_hang_up(OK + framing)).url)).content == b"fine"


@pytest.mark.parametrize("encoding", [b"", b" identity ", b" Identity"])
def test_headers_are_read_however_they_are_spelled(serve, encoding):
    sent_back = OK + b"ETag:\t7 \t\r\nContent-Encoding:%b\r\nContent-Length: 4\r\n\r\nfine" % encoding
    reply = post(HttpClient(serve(lambda _: [sent_back]).url))
    assert (reply.headers["etag"], reply.text) == ("7", "fine")


@pytest.mark.parametrize("rest", [b"Content-Length: 2\r\n\r\n{}", b"Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n"])
def test_no_content_is_a_success_even_with_a_body_after_it(serve, rest):
    server = serve(lambda _: [b"HTTP/1.1 204 No Content\r\n" + rest])
    client = HttpClient(server.url)
    assert [post(client).status_code for _ in range(2)] == [204, 204]
    assert server.connections == 2


def test_a_reply_to_head_is_whole_without_its_body(serve):
    client = HttpClient(serve(lambda _: [OK + b"Content-Length: 99\r\n\r\n"]).url)
    reply = client.request("HEAD", "/file", timeout=5)
    assert (reply.status_code, reply.headers["content-length"], reply.content) == (200, "99", b"")


@pytest.mark.parametrize("body", [b"fine", b"fine and more"])
def test_a_body_after_the_reply_to_head_is_dropped_with_its_connection(serve, body):
    server = serve(lambda _: [OK + b"Content-Length: 4\r\n\r\n" + body])
    client = HttpClient(server.url)
    assert [client.request("HEAD", "/file", timeout=5).content for _ in range(2)] == [b"", b""]
    assert server.connections == 2


def test_an_interim_reply_is_not_the_answer(serve):
    server = serve(lambda _: [b"HTTP/1.1 103 Early Hints\r\n\r\n", *answer(201, b"made")])
    reply = post(HttpClient(server.url))
    assert (reply.status_code, reply.content) == (201, b"made")


def test_a_connection_that_the_server_closed_is_replaced(serve, certificate):
    server = serve(certificate=certificate)
    client = HttpClient(server.url)
    post(client)
    server.drop_connections()
    assert post(client).content == b"fine"
    assert (len(server.seen), server.connections) == (2, 2)


def test_a_crowd_of_new_connections_looks_its_host_up_once_for_as_long_as_that_is_good(serve, monkeypatch):
    asked, look_up = [], gevent.resolver.thread.Resolver.getaddrinfo
    monkeypatch.setattr(gevent.resolver.thread.Resolver, "getaddrinfo", lambda *args: asked.append(1) or look_up(*args))
    for seconds, expected in ((0, 5), (2, 1)):
        monkeypatch.setattr(lookups, "LOOKUP_SECONDS", seconds)
        asked.clear()
        client = HttpClient(serve().url)
        assert [call.get().status_code for call in [gevent.spawn(post, client) for _ in range(5)]] == [200] * 5
        assert len(asked) == expected


@pytest.mark.parametrize("cause", ["asked to", "a call got no reply"])
def test_no_idle_connection_is_used_again(serve, cause):
    everyone = threading.Barrier(3, timeout=20)

    def respond(request):
        if request.body == b"together":
            everyone.wait()
        return request.hang() if request.body == b"stall" else answer(200, b"fine")

    server = serve(respond)
    client = HttpClient(server.url)
    gevent.joinall([gevent.spawn(post, client, content=b"together") for _ in range(3)], raise_error=True)
    if cause == "asked to":
        client.reconnect()
    else:
        with pytest.raises(TimedOut):
            post(client, content=b"stall", timeout=0.05)
    assert post(client).content == b"fine"
    assert server.connections == 4


def test_a_long_idle_connection_is_not_trusted(serve, monkeypatch):
    monkeypatch.setattr(transport, "IDLE_SECONDS", 0)
    server = serve()
    client = HttpClient(server.url)
    post(client)
    post(client)
    assert server.connections == 2


@pytest.mark.parametrize(
    "sent_back",
    [
        b"",
        b"nonsense\r\n\r\n",
        OK + b"Content-Le",
        OK + b"Content-Length: 10\r\n\r\nhalf",
        OK + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n",
        OK + b"Transfer-Encoding: Chunked \r\n\r\n4\r\nhalf\r\n",
    ],
)
def test_a_post_with_a_broken_reply_is_never_resent(serve, sent_back):
    server = serve(lambda request: answer(200, b"") if len(server.seen) == 1 else then_hang_up(sent_back)(request))
    client = HttpClient(server.url)
    post(client)
    with pytest.raises(NoResponse):
        post(client)
    assert len(server.seen) == 2


def test_a_refused_connection_is_provably_not_sent(serve):
    server = serve()
    client = HttpClient(server.url)
    post(client)
    server.down()
    with pytest.raises(NotSent):
        post(client)
    server.up()
    assert post(client).content == b"fine"


def test_an_early_refusal_of_an_upload_is_read():
    def refuse(listener):
        with listener.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(*answer(413, b""))

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        thread.submit(refuse, listener)
        client = HttpClient(f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert post(client, content=bytes(20_000_000)).status_code == 413


@pytest.mark.parametrize("location", ["/elsewhere", "http://a:b/"])
def test_a_redirect_is_returned_and_not_followed(serve, location):
    server = serve(lambda _: answer(307, b"", {"Location": location}))
    assert post(HttpClient(server.url)).status_code == 307
    assert len(server.seen) == 1


@pytest.mark.parametrize("stall", [Incoming.hang, lambda _: drip(), lambda _: drip(OK + b"X-Slow: a")])
def test_one_deadline_covers_silence_and_dripping(serve, certificate, stall):
    server = serve(lambda request: stall(request) if request.body == b"stall" else answer(200, b"fine"), certificate)
    client = HttpClient(server.url)
    post(client)
    with pytest.raises(TimedOut):
        post(client, content=b"stall", timeout=0.1)
    assert post(client).content == b"fine"


@pytest.mark.parametrize(("scheme", "error"), [("https", NotSent), ("http", TimedOut)])
def test_the_deadline_covers_the_handshake_and_the_upload(scheme, error):
    with socket.create_server(("127.0.0.1", 0)) as deaf, pytest.raises(error):
        post(HttpClient(f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"), content=bytes(20_000_000), timeout=0.2)


def test_a_pause_before_a_call_does_not_count_against_it(serve):
    client = HttpClient(serve(lambda _: time.sleep(0.01) or answer(200, b"fine")).url)
    post(client)
    time.sleep(2.1)  # The event loop's clock stands still meanwhile, as it does at a prompt.
    assert post(client, timeout=2).content == b"fine"


def test_the_size_limit_is_exact(serve):
    client = HttpClient(serve(lambda _: answer(200, bytes(1000))).url)
    assert len(post(client, limit=1000).content) == 1000
    with pytest.raises(TooLarge):
        post(client, limit=999)


@pytest.mark.parametrize(
    ("start", "forever"),
    [
        (OK + b"\r\n", b"x"),
        (OK + b"X-Long: ", b"x"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"Trailer: x\r\n"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
    ],
)
def test_an_endless_reply_is_cut_off(serve, start, forever):
    server = serve(lambda _: itertools.chain([start], itertools.repeat(forever * 1000)))
    with pytest.raises(TooLarge):
        post(HttpClient(server.url), limit=10_000)


def test_a_compressed_reply_is_never_expanded(serve):
    server = serve(lambda _: answer(200, gzip.compress(bytes(2_000_000)), {"Content-Encoding": "gzip"}))
    with pytest.raises(NoResponse):
        post(HttpClient(server.url))
    assert server.seen[0].headers["Accept-Encoding"] == "identity"


@pytest.mark.parametrize("flaw", ["unknown authority", "another name"])
def test_nothing_is_sent_to_a_server_with_a_bad_certificate(serve, trusted, flaw):
    bad = trustme.CA().issue_cert("127.0.0.1") if flaw == "unknown authority" else trusted.issue_cert("other.test")
    server = serve(certificate=bad)
    with pytest.raises(NotSent, match="SSLCertVerificationError"):
        post(HttpClient(server.url))
    assert server.seen == []


def test_certificates_are_checked_by_default(serve, authority, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with pytest.raises(NotSent, match="SSLCertVerificationError"):
        post(HttpClient(serve(certificate=authority.issue_cert("127.0.0.1")).url))


def test_https_goes_through_the_proxy_unless_the_host_is_exempt(serve, trusted, monkeypatch):
    server, proxy = serve(certificate=trusted.issue_cert("127.0.0.1")), serve(tunnel)
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{proxy.port}")
    post(HttpClient(server.url))
    monkeypatch.setenv("NO_PROXY", "other.test,127.0.0.1")
    post(HttpClient(server.url))
    [connect] = proxy.seen
    assert (connect.method, connect.path) == ("CONNECT", f"127.0.0.1:{server.port}")
    assert connect.headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert [request.headers["Proxy-Authorization"] for request in server.seen] == [None, None]


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_exempt"),
    [
        ("a.test, 127.0.0.0/8", "127.0.0.9", True),
        ("127.0.0.0/30", "127.0.0.9", False),
        ("127.0.0.0/8", "::1", False),
        ("::/64", "::1", True),
        ("[::1]", "::1", True),
        ("[::1]:443", "::1", True),
        (".a.test", "api.a.test", True),
        ("a.test:8443", "a.test", False),
        ("a.test", "nota.test", False),
        ("*", "a.test", True),
    ],
)
def test_no_proxy_takes_names_and_networks(monkeypatch, no_proxy, host, is_exempt):
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert (https_proxy_for(host, 443) is None) == is_exempt


def test_the_system_is_never_asked_for_its_proxies(serve, trusted, monkeypatch):
    for name in ("getproxies", "proxy_bypass"):
        monkeypatch.delattr(urllib.request, name)
    assert post(HttpClient(serve(certificate=trusted.issue_cert("127.0.0.1")).url)).content == b"fine"


def test_an_ipv6_address_is_reached_through_the_proxy(serve, trusted, monkeypatch):
    server, proxy = serve(certificate=trusted.issue_cert("::1")), serve(tunnel)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    assert post(HttpClient(f"https://[::1]:{server.port}")).content == b"fine"
    assert [request.path for request in proxy.seen] == [f"[::1]:{server.port}"]


def test_a_folder_of_certificates_is_trusted(serve, authority, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "ours.pem")
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert post(HttpClient(serve(certificate=authority.issue_cert("127.0.0.1")).url)).content == b"fine"


def test_a_proxy_that_refuses_means_not_sent(serve, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", serve(lambda _: answer(407, b"")).url)
    with pytest.raises(NotSent, match="ProxyError"):
        post(HttpClient(f"https://127.0.0.1:{serve().port}"))


@pytest.mark.parametrize(
    ("name", "value"),
    [("HTTPS_PROXY", "socks5://127.0.0.1"), ("SSL_CERT_FILE", "missing.pem"), ("SSL_CERT_DIR", "missing")],
)
def test_an_unusable_setting_is_named_at_the_start(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(PlainError, match=name):
        HttpClient("https://127.0.0.1")


@pytest.mark.parametrize(("path", "value"), [("/a\r\nX-Evil: 1", "v"), ("/a", "v\r\nX-Evil: 1"), ("/a", "\ud800")])
def test_text_cannot_break_out_of_a_path_or_a_header(serve, path, value):
    server = serve()
    with pytest.raises(NotSent):
        HttpClient(server.url).request("GET", path, headers={"X-Value": value}, timeout=5)
    assert server.seen == []


@pytest.mark.parametrize("respond", [Incoming.hang, then_hang_up(OK + f"X: {SECRET}\r\n{SECRET} \0".encode())])
def test_no_error_or_log_holds_the_address_the_headers_or_a_body(serve, caplog, respond):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(HttpError) as caught:
        post(HttpClient(f"{serve(respond).url}/{SECRET}", {"X-Key": SECRET}), content=SECRET, timeout=0.1)
    assert SECRET not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_threads_can_share_a_client(serve):
    client = HttpClient(serve(lambda request: answer(200, request.body)).url)
    bodies = [b"%d" % number for number in range(40)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda body: post(client, content=body).content, bodies)) == bodies


GREENLETS = """
from gevent import monkey; monkey.patch_all()
import sys, gevent
from sayso_shared.http import HttpClient

client = HttpClient(sys.argv[1])
for _ in range(2):
    calls = [gevent.spawn(client.request, "POST", "/", content=str(n), timeout=20) for n in range(30)]
    assert [call.get().text for call in calls] == [str(n) for n in range(30)]
"""


def test_greenlets_call_at_once_and_share_their_connections(serve, trusted):
    everyone = threading.Barrier(30, timeout=20)

    def echo_together(request):
        everyone.wait()
        return answer(200, request.body)

    server = serve(echo_together, trusted.issue_cert("127.0.0.1"))
    subprocess.run([sys.executable, "-c", GREENLETS, server.url], check=True)
    assert (len(server.seen), server.connections) == (60, 30)
