"""Canaries go down every failure path at debug level, and turn up nowhere that they should not."""

import base64
import contextlib
import re
import socket
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import pytest
import redis

from sayso_cli.stores import Postgres
from tests.fakes.media import voice_note
from tests.fakes.model_scripts import drips, fails, propose, says
from tests.fakes.server import answer
from tests.fakes.telegram_faults import HTML_PAGE, TAKE_THEN_DROP, refuse, throttle
from tests.kit.tripwire import trigger
from tests.kit.waiting import free_port, until

CANARY = "canary"


@contextlib.contextmanager
def redis_traffic(url):
    """Every command that Redis gets, with Celery's base64 bodies decoded as well."""
    commands = []
    with redis.Redis.from_url(url) as client, client.monitor() as monitor:

        def record():
            while "the-end" not in (command := monitor.next_command()["command"]):
                bodies = re.findall(r'"body": "([\w+/=]+)"', command)
                commands.extend([command, *(base64.b64decode(body).decode() for body in bodies)])

        recorder = threading.Thread(target=record, daemon=True)
        recorder.start()
        yield commands
        client.echo("the-end")
        recorder.join()


@contextlib.contextmanager
def flower(redis_url):
    port, broker = free_port(), redis_url.replace("unix://", "redis+socket://")
    command = [
        Path(sys.executable).with_name("celery"),
        "-b",
        broker,
        "flower",
        "--address=127.0.0.1",
        f"--port={port}",
    ]

    def page(path):
        with contextlib.suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/api/{path}") as response:
            return response.read().decode()
        return ""

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLOWER_UNAUTHENTICATED_API", "true")
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield page
    finally:
        process.kill()
        process.wait()


def fail_in_every_way(sayso, chat):
    echo = {"error": {"code": "1210", "message": f"{CANARY} {sayso.model.key}"}}
    scripts = [fails(400, echo), fails(200, echo), fails(502, CANARY.encode()), drips(), says(f"<think>{CANARY}")]
    scripts += [propose(description=CANARY, date="2031-05-20", **{CANARY: CANARY}), propose(plugin=CANARY)]
    for number, script in enumerate(scripts):
        chat.say(f"{CANARY} message {number}", script)
    sayso.media.reply = answer(401, {"error": {"message": f"{CANARY} {sayso.media.key}"}})
    for file_id in (CANARY, sayso.telegram.add_file(voice_note(1))):
        chat.say(voice={"file_id": file_id}, caption=CANARY)
    for fault in (throttle(0.1), HTML_PAGE, TAKE_THEN_DROP, refuse(400, f"Bad Request: {CANARY}"), refuse(401, CANARY)):
        sayso.telegram.fail("sendMessage", fault)
        chat.say(f"Remind me to {CANARY} on 2031-05-20")
    for service, table in (("runtime", "events"), ("executor", "tasks")):
        with trigger(sayso, f"BEFORE INSERT ON {table} FOR EACH ROW", "RAISE 'cannot store %', NEW"):
            if service == "runtime":
                chat.send(f"Remind me to {CANARY} on 2031-05-20")
            else:
                chat.press(chat.propose(CANARY), "Approve")
            until(lambda service=service: f"service={service} event=job_failed" in sayso.log)
        chat.settle()
    with trigger(sayso, "BEFORE INSERT ON inputs FOR EACH ROW", "RAISE 'cannot store %', NEW"):
        assert sayso.telegram.deliver(sayso.telegram.message(chat.user_id, CANARY)) == 500
    sayso.telegram.deliver(f'{{"update_id": 1, "{CANARY}'.encode())
    sayso.telegram.deliver(sayso.telegram.message(sayso.stranger(), f"/start {CANARY}"))
    for url in (sayso.url, sayso.web_url):
        for request in (f"{CANARY}\r\n\r\n", f"GET /login/{CANARY} HTTP/1.1\r\nHost: {CANARY}\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as connection:
                connection.sendall(request.encode())
                connection.recv(100)


def test_no_secret_or_message_text_reaches_logs_redis_flower_or_records(own_sayso, tmp_path):
    with Postgres(tmp_path) as postgres:
        sayso = own_sayso(database_url=f"{postgres.url}&password={CANARY}", model_timeout=3, log_level="debug")
        sayso.expected_errors += ["job_failed", "request_failed"]
        chat = sayso.person()
        with redis_traffic(sayso.redis.url) as traffic, flower(sayso.redis.url) as flower_page:
            fail_in_every_way(sayso, chat)
            until(lambda: chat.say(f"/todo {CANARY}") and "runtime.turn" in flower_page("tasks"))
            shown = flower_page("tasks") + flower_page("workers?refresh=1")
        tables = ("audit", "context_receipts", "load_receipts", "attempts")
        records = str([sayso.sql(f"SELECT * FROM {table}") for table in tables])
        sayso.stop()
        places = {
            "log": sayso.log + postgres.log.read_text(),
            "redis": "".join(traffic),
            "flower": shown,
            "records": records,
        }
    secrets = [
        CANARY,
        sayso.telegram.token.partition(":")[2],
        sayso.model.key,
        sayso.media.key,
        sayso.telegram.api.webhook_secret,
        str(chat.user_id),
    ]
    assert [(name, secret) for name, place in places.items() for secret in secrets if secret in place] == []
    assert ("turn_failed" in places["log"], "LPUSH" in places["redis"], "attempt.succeeded" in records) == (True,) * 3
