"""Every client reads Redis's address alike, and none talks to a server whose certificate is wrong."""

import subprocess

import gevent
import pytest
import redis
import trustme
from kombu.exceptions import OperationalError

from sayso_cli.settings.checks import check_settings
from sayso_cli.stores.programs import program
from sayso_shared.errors import PlainError
from sayso_shared.workers.doorbells import Doorbells, celery_app
from sayso_shared.workers.redis_address import RedisAddress
from tests.kit.waiting import free_port, until

pytestmark = pytest.mark.slow

PASSWORD = "p@ss;w/rd"
QUOTED = "p%40ss%3Bw%2Frd"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A Redis with a password, on a plain port, a TLS port and a socket. Gives what an address needs to name it."""
    folder, authority = tmp_path_factory.mktemp("redis"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    place = {"port": free_port(), "tls": free_port(), "folder": folder, "password": QUOTED}
    options = (
        "--bind 127.0.0.1 --port {port} --tls-port {tls} --tls-cert-file server.pem --tls-key-file server.pem"
        " --tls-auth-clients no --unixsocket s"
    )
    command = [program("redis-server"), *options.format(**place).split(), "--requirepass", PASSWORD]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            until((folder / "s").exists)
            yield place
        finally:
            process.kill()


@pytest.mark.parametrize(
    "url",
    [
        "redis://:{password}@127.0.0.1:{port}/3",
        "redis://127.0.0.1:{port}?db=3&password={password}",
        "redis://127.0.0.1:{port}/1?db=3&username=default&password={password}",
        "rediss://127.0.0.1:{tls}/3?password={password}&ssl_ca_certs={folder}/ca.pem",
        "rediss://default:{password}@localhost:{tls}/3?ssl_cert_reqs=none",
        "unix://{folder}/s?db=3&password={password}",
    ],
)
def test_a_doorbell_goes_to_the_queue_that_workers_read(server, url, monkeypatch):
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        monkeypatch.setenv(name, "memory://")
    address = RedisAddress.parse(url.format(**server))
    assert address.responds(seconds=5)
    Doorbells(address).send("runtime")
    with redis.Redis("127.0.0.1", server["port"], db=3, password=PASSWORD) as queues:
        until(lambda: gevent.sleep() or queues.llen("runtime"))
    with celery_app(address).connection_for_read() as connection:
        assert connection.channel().basic_get("runtime", no_ack=True).headers["task"] == "runtime.look"


@pytest.mark.parametrize(
    "url",
    ["rediss://:{password}@127.0.0.1:{tls}", "rediss://:{password}@localhost:{tls}?ssl_ca_certs={folder}/ca.pem"],
    ids=["unknown authority", "another name"],
)
def test_a_server_with_a_bad_certificate_is_refused(server, url):
    address = RedisAddress.parse(url.format(**server))
    assert not address.responds(seconds=5)
    with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
        celery_app(address).connection_for_read().ensure_connection(max_retries=0)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("redis://host:secret", "well-formed"),
        ("redis://host/secret", "database as a number"),
        ("redis://host?secret=1", "takes only"),
        ("redis://host?ssl_ca_certs=secret", "with rediss://"),
        ("rediss://host?ssl_cert_reqs=secret", "ssl_cert_reqs=required"),
        ("unix://secret", "name its socket"),
    ],
)
def test_an_address_that_cannot_be_read_is_refused_without_quoting_it(url, advice, monkeypatch):
    monkeypatch.setenv("SAYSO_REDIS_URL", url)
    with pytest.raises(PlainError, match=advice) as refusal:
        check_settings()
    assert "secret" not in str(refusal.value)
