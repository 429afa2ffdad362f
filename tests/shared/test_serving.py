import contextlib
import http.client
import socket
import subprocess
import sys

import pytest

from tests.kit.waiting import free_port, until

SOFT_LIMIT, HARD_LIMIT = 40, 80
SERVER = f"""
import resource, sys
from sayso_cli.launcher.patching import patch_for_imports
patch_for_imports()
from flask import request
from sayso_shared.workers.open_files import most_open_files, raise_open_file_limit
from sayso_shared.workers.serving import new_app, serve

resource.setrlimit(resource.RLIMIT_NOFILE, ({SOFT_LIMIT}, {HARD_LIMIT}))
raise_open_file_limit()
app = new_app("limit")
app.config["MAX_CONTENT_LENGTH"] = 100
app.get("/")(lambda: str(most_open_files()))
app.post("/", endpoint="echo")(lambda: request.get_data())
serve(app, "127.0.0.1", int(sys.argv[1]), "PORT")
"""


@pytest.fixture(scope="module")
def port():
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port := free_port())]) as server:
        try:
            until(lambda: listens(port))
            yield port
        finally:
            server.kill()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET / HTTP/1.1\r\nHo",
        b"GET / HTTP/1.1\r\nHost: here\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf",
        b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nhalf",
        b"POST /missing HTTP/1.1\r\nContent-Length: 9\r\n\r\n",
    ],
)
def test_the_open_file_limit_is_raised_and_idle_connections_beyond_it_keep_nobody_out(port, sent):
    with contextlib.ExitStack() as held:
        for _ in range(HARD_LIMIT + 20):
            held.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(sent)
        visitor = held.enter_context(contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=20)))
        visitor.request("GET", "/")
        assert visitor.getresponse().read() == b"%d" % HARD_LIMIT


def exchange(port, sent):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(sent)
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status, response.read()


@pytest.mark.parametrize(
    "rest",
    [
        b"content-LENGTH:\t4 \r\nX-Name: Zo\xc3\xab\r\nX-Empty:\r\n\r\nbody",
        b"Content-Length: 4\n\nbody",
        b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\n0\r\n\r\n",
    ],
)
def test_headers_are_read_however_they_are_spelled(port, rest):
    assert exchange(port, b"POST / HTTP/1.1\r\n" + rest) == (200, b"body")


@pytest.mark.parametrize(
    "headers",
    [
        b"Content-Length: 0\r\nContent-Length: 4\r\n",
        b"Content-Length : 4\r\n",
        b"No colon\r\n",
        b"X-Folded: a\r\n b\r\n",
        b"X-Split: a\rContent-Length: 4\r\n",
        b"X-Many: a\r\n" * 101,
    ],
)
def test_headers_that_could_be_read_in_two_ways_or_never_end_are_refused(port, headers):
    assert exchange(port, b"POST / HTTP/1.1\r\n" + headers + b"\r\n") == (400, b"")
