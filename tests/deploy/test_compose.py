"""docker-compose.yml gives each service what it needs and no more, and its commands make a working Sayso."""

import re
import socket

import httpx
import psycopg
import pytest
from pydantic import SecretStr
from sqlalchemy import NullPool

from sayso_cli.settings.checks import setting_names
from sayso_cli.stores import Postgres
from sayso_shared.db.database import create_engine
from sayso_shared.db.grants import GRANTS
from sayso_shared.db.logins import set_logins
from sayso_shared.db.migrate import upgrade
from tests.deploy.compose import GUIDE, Project, make_env, read_services, set_up_as_the_image_does
from tests.kit.installation import Installation
from tests.kit.waiting import PATIENCE, free_port, until

pytestmark = pytest.mark.slow

SERVICES = ("ingress", "runtime", "executor", "notifier", "web")
HOLDERS = {
    "POSTGRES_PASSWORD": {"postgres", "owner"},
    "OWNER_PASSWORD": {"owner", "migrate", "admin"},
    "REDIS_PASSWORD": {"redis", *SERVICES, "flower", "admin"},
    **{f"{service.upper()}_PASSWORD": {service, "migrate"} for service in (*SERVICES, "flower")},
    "SAYSO_MONITORING_PASSWORD": {"web", "flower"},
    "SAYSO_SECRET_KEY": {"runtime", "executor", "web", "admin"},
    "SAYSO_TELEGRAM_TOKEN": {"ingress", "runtime", "notifier", "admin"},
    "SAYSO_TELEGRAM_WEBHOOK_SECRET": {"ingress"},
    **{f"SAYSO_{name}_API_KEY": {"runtime", "admin"} for name in ("MODEL", "VOICE", "VISION")},
    "SAYSO_TYPEFULLY_API_KEY": {"executor", "admin"},
}
PROXIES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")
CERTIFICATES = {"SSL_CERT_FILE": "/etc/ours/ca.pem", "SSL_CERT_DIR": "/etc/ours/certificates"}
OWNERS = """
SELECT relowner::regrole::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
UNION SELECT proowner::regrole::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace
UNION SELECT datdba::regrole::text FROM pg_database WHERE datname = current_database()
"""
NAMES = {name for name in setting_names() if not name.endswith("_FILE")}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


def install_as_the_superuser(url):
    """Leave the volume as release 0.2.0 did, with the schema and the roles all made by the image's first user."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0002")
        for service in (*SERVICES, "retention"):
            connection.exec_driver_sql(f"CREATE ROLE sayso_{service}")
        set_logins(connection, dict.fromkeys(SERVICES, SecretStr("old")))


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    return make_env(tmp_path_factory.mktemp("env"))


@pytest.fixture(scope="module")
def project(tmp_path_factory, env):
    folder = tmp_path_factory.mktemp("compose")
    with Postgres(folder) as postgres:
        superuser = set_up_as_the_image_does(postgres, env["POSTGRES_PASSWORD"])
        install_as_the_superuser(superuser)
        with Installation(folder, superuser) as sayso, socket.socket() as refusing:
            # Nothing inside Compose may need the proxy, and an empty value is no value.
            refusing.bind(("127.0.0.1", 0))
            proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
            env = env | dict.fromkeys(PROXIES, proxy) | dict.fromkeys(["NO_PROXY", "no_proxy", *CERTIFICATES], "")
            chosen = sayso.settings | {"flower_port": free_port()}
            project = Project(sayso, env | {f"SAYSO_{k.upper()}": str(v) for k, v in chosen.items()}, postgres)
            project.start("redis")
            project.make_owner()
            assert project.fork("migrate").wait() == 0, sayso.log
            project.processes = [(name, project.start(name)) for name in (*SERVICES, "flower")]
            project.fork("runtime")
            # Six interpreters start at once, and readiness covers neither the web service nor Flower.
            ports = [chosen[name] for name in ("port", "web_port", "flower_port")]
            until(lambda: all(map(is_listening, ports)), 2 * PATIENCE, lambda: sayso.log)
            sayso.wait_until_ready()
            yield project
            sayso.check()


def test_no_service_is_given_anothers_secret():
    services = read_services({name: f"x{name}x" for name in HOLDERS})
    assert {name: {s for s in services if f"x{name}x" in str(services[s])} for name in HOLDERS} == HOLDERS
    assert not any("env_file" in service for service in services.values())


def test_every_password_is_required_and_the_guide_makes_each_once(tmp_path):
    env = make_env(tmp_path)
    assert make_env(tmp_path) == env
    required = [name for name in HOLDERS if name.endswith(("_PASSWORD", "_SECRET_KEY"))]
    assert len({env[name] for name in required}) == len(required)
    for name in required:
        with pytest.raises(KeyError, match=name):
            read_services(env | {name: ""})


def test_every_setting_reaches_a_service_and_all_agree_on_the_plugins(env):
    services = read_services(env | dict.fromkeys(NAMES, "set"))
    given = {name for service in services.values() for name in service["environment"] if name.startswith("SAYSO_")}
    assert given == NAMES - {"SAYSO_HOME", "SAYSO_ENCODER_FOLDER"}  # The image has its own of both.
    for name in ("TYPEFULLY_ACCOUNTS", "TYPEFULLY_URL", "PLUGINS_OFF", "INSTALLED_PLUGINS"):
        assert {services[service]["environment"][f"SAYSO_{name}"] for service in (*SERVICES, "admin")} == {"set"}


def test_only_loopback_is_published_and_no_store_or_worker(env):
    assert {name: service["ports"] for name, service in read_services(env).items() if "ports" in service} == {
        "ingress": ["127.0.0.1:8480:8480"],
        "web": ["127.0.0.1:8481:8481"],
        "flower": ["127.0.0.1:5555:5555"],
    }


def test_the_services_that_call_out_get_the_proxy_and_the_certificates(env):
    network = dict.fromkeys([*PROXIES, "NO_PROXY", "no_proxy"], "set") | CERTIFICATES
    mounts = {f"{path}:{path}:ro" for path in CERTIFICATES.values()}
    services = read_services(env | network)
    callers = {name for name, service in services.items() if network.keys() & service["environment"].keys()}
    assert callers == {"ingress", "runtime", "executor", "notifier", "admin"}
    for name in callers:
        assert network.items() <= services[name]["environment"].items()
        assert mounts <= set(services[name]["volumes"])
    unset = read_services(env | dict.fromkeys(network, ""))["runtime"]["volumes"]
    assert [mount.partition(":")[0] for mount in unset] == ["/dev/null"] * 2


def test_an_earlier_volume_passes_to_an_owner_who_is_no_superuser(project):
    project.make_owner()  # As on every later start.
    with project.connect("migrate") as connection:
        assert connection.execute(OWNERS).fetchall() == [("sayso_owner",)]
        assert connection.execute("SELECT current_user, current_setting('is_superuser')").fetchone() == (
            "sayso_owner",
            "off",
        )


def test_a_new_volume_gets_the_same_owner(tmp_path, env):
    with Postgres(tmp_path) as postgres:
        set_up_as_the_image_does(postgres, env["POSTGRES_PASSWORD"])
        project = Project(None, env, postgres)
        for _ in range(2):
            project.make_owner()
            assert project.run("migrate", "migrate").exit_code == 0
        with project.connect("executor") as connection:
            assert connection.execute(OWNERS).fetchall() == [("sayso_owner",)]


def test_a_message_becomes_a_todo_with_the_runtime_scaled(project):
    until(lambda: len(project.sayso.workers("runtime")) == 2)
    chat = project.sayso.person()
    chat.add("call Jane", "2031-05-20")
    assert chat.todos() == [("call Jane", "2031-05-20")]
    assert "Todo created" in chat.last.text


def test_the_guide_leads_to_a_signed_in_admin(project):
    commands = re.findall(r"^docker compose run --rm admin (.*)$", GUIDE, re.MULTILINE)
    link = [project.run("admin", *command.split()).stdout for command in commands][-1].strip()
    assert httpx.post(link, headers={"Origin": project.sayso.web_url}, trust_env=False).status_code == 303
    assert project.sayso.sql("SELECT role FROM people WHERE signed_in_at IS NOT NULL") == [("admin",)]


def test_a_login_needs_its_password_and_assumes_only_its_own_roles(project):
    for service in (*SERVICES, "flower"):
        with project.connect(service) as connection:
            may = "SELECT pg_has_role('sayso_' || %s, 'MEMBER')"
            roles = {role for role in GRANTS if connection.execute(may, [role]).fetchone()[0]}
        assert roles == ({"runtime", "retention"} if service == "runtime" else {service})
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(project.environment(service)["SAYSO_DATABASE_URL"], password="wrong")


def test_flower_needs_its_password_and_does_not_show_the_brokers(project, env):
    url = f"http://127.0.0.1:{project.environment('flower')['SAYSO_FLOWER_PORT']}"
    with httpx.Client(base_url=url, auth=("sayso", env["SAYSO_MONITORING_PASSWORD"]), trust_env=False) as flower:
        assert project.start_health_check("flower").wait() == 0
        workers = until(lambda: flower.get("/api/workers?refresh=1").json())
        worker = next(iter(workers))
        for path in ("/", "/broker", "/tasks", "/metrics", "/api/workers", f"/worker/{worker}"):
            page = flower.get(path).raise_for_status()
            assert env["REDIS_PASSWORD"] not in page.text
            assert "Access-Control-Allow-Origin" not in page.headers
            assert flower.get(path, auth=("sayso", "wrong")).status_code == 401
        queues = flower.get("/api/queues/length").json()["active_queues"]
        assert {queue["name"]: queue["consumers"] for queue in queues}["executor"] == 1
        assert flower.post(f"/api/worker/shutdown/{worker}").status_code == 403


def test_health_checks_pass_until_the_services_stop(project):
    checks = [project.start_health_check(service) for service in ("ingress", "web", "executor")]
    assert [check.wait() for check in checks] == [0, 0, 0]
    stopped = [process for name, process in project.processes if name in ("web", "executor", "flower")]
    for process in stopped:
        process.terminate()
    assert [process.wait() for process in stopped] == [0, 0, 0]
    for service in ("web", "executor"):
        assert f"No {service} answers" in str(project.run(service, "health", service).exception)
