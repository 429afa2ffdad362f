"""Reads docker-compose.yml as Compose does, and runs its services as local processes."""

import os
import re
import subprocess
from pathlib import Path

import psycopg
import yaml
from dotenv import dotenv_values
from typer.testing import CliRunner

from sayso_cli.main import app
from sayso_cli.stores.programs import program
from tests.kit.commands import SAYSO, Command
from tests.kit.stores import sql
from tests.kit.waiting import free_port

CHECKOUT = Path(__file__).parents[2]
GUIDE = (CHECKOUT / "docs" / "compose.md").read_text()


def make_env(folder):
    """The .env that the guide's first commands make."""
    (folder / ".env.example").write_text((CHECKOUT / ".env.example").read_text())
    subprocess.run(["sh", "-e", "-c", re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1]], cwd=folder, check=True)
    return dict(dotenv_values(folder / ".env"))


def read_services(env):
    def fill(match):
        name, rule, argument = match.groups()
        if rule == "?" and not env.get(name):
            raise KeyError(name)
        return env.get(name) or argument or ""

    source = re.sub(r"\$\{(\w+)(?::([-?])([^}]*))?\}", fill, (CHECKOUT / "docker-compose.yml").read_text())
    services = yaml.safe_load(source)["services"]
    for service in services.values():
        given = {name: value or env.get(name) for name, value in service["environment"].items()}
        service["environment"] = {name: value for name, value in given.items() if value is not None}
    return services


class Project:
    """Only addresses differ from the file: every host is loopback, and Postgres is on a socket."""

    def __init__(self, sayso, env, postgres):
        self.sayso, self.services, self.redis_port = sayso, read_services(env), free_port()
        self._addresses = {
            "@postgres:5432/sayso": f"@/sayso?host={postgres.socket_folder}",
            "@redis:6379": f"@127.0.0.1:{self.redis_port}",
            "0.0.0.0": "127.0.0.1",
        }
        self._postgres = postgres

    def environment(self, service):
        given = self.services[service]["environment"]
        for there, here in self._addresses.items():
            given = {name: value.replace(there, here) for name, value in given.items()}
        return os.environ | given

    def start(self, service):
        """As the real program, so that a service has only what it imports itself."""
        command = self.services[service]["command"]
        if service == "redis":
            command = [program(command[0]), *command[1:], "--bind", "127.0.0.1", "--port", str(self.redis_port)]
        else:
            command = [SAYSO, *command]
        with (self.sayso.folder / "sayso.log").open("ab") as log:
            process = subprocess.Popen(command, env=self.environment(service), stdout=log, stderr=log)
        self.sayso.callback(process.wait)
        self.sayso.callback(process.kill)
        return process

    def fork(self, service, arguments=None):
        """Start a `sayso` command, by default the service's own, at less cost than `start`."""
        arguments = arguments or self.services[service]["command"]
        process = Command(arguments, self.environment(service), self.sayso.folder / "sayso.log")
        self.sayso.callback(process.wait)
        self.sayso.callback(process.kill)
        return process

    def make_owner(self):
        step = self.services["owner"]
        source, target, _ = step["volumes"][0].split(":")
        name, *options = (part.replace(target, str(CHECKOUT / source)) for part in step["command"])
        here = self.environment("owner") | {"PGHOST": str(self._postgres.socket_folder)}
        subprocess.run([program(name), *options], env=here, check=True)

    def run(self, service, *arguments):
        """In this process, which is quicker than starting one."""
        return CliRunner().invoke(app, arguments, env=self.environment(service))

    def start_health_check(self, service):
        _, _, *arguments = self.services[service]["healthcheck"]["test"]
        return self.fork(service, arguments)

    def connect(self, service):
        return psycopg.connect(self.environment(service)["SAYSO_DATABASE_URL"], autocommit=True)


def set_up_as_the_image_does(postgres, password):
    """Returns the superuser's address. From here on, every login needs its password."""
    sql(postgres.url, "CREATE DATABASE sayso")
    sql(postgres.url, f"ALTER ROLE sayso PASSWORD '{password}'")
    (postgres.data / "pg_hba.conf").write_text("local all all scram-sha-256\n")
    sql(postgres.url, "SELECT pg_reload_conf()")
    return f"postgresql://sayso:{password}@/sayso?host={postgres.socket_folder}"
