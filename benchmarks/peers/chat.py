"""What every peer does alike: the prompts, the Telegram and model calls, the tables, the server."""

from __future__ import annotations

import datetime
import gc
import hmac
import multiprocessing
import os
import secrets
import signal
import socket
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypedDict

import httpx
import psycopg
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prompts import SKILL_INVOKE, SKILL_LOAD, SYSTEM, TODO_SKILL
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool

Json = dict[str, Any]
Handler = Callable[[Json], Awaitable[Json]]  # An update in; a Bot API call, or {}, out.
DATABASE_URL = os.environ["SAYSO_DATABASE_URL"]
TELEGRAM_URL = f"{os.environ['SAYSO_TELEGRAM_API_URL']}/bot{os.environ['SAYSO_TELEGRAM_TOKEN']}"
SECRET = os.environ["SAYSO_TELEGRAM_WEBHOOK_SECRET"].encode()
MODEL_URL = f"{os.environ['SAYSO_MODEL_URL']}/v1/messages"
MODEL_HEADERS = {"x-api-key": os.environ["SAYSO_MODEL_API_KEY"], "anthropic-version": "2023-06-01"}
BUTTONS = (("Approve", "Edit"), ("Later", "Cancel"))
SCHEMA = """
create table if not exists users (telegram_id bigint primary key);
insert into users select generate_series(5000000000, 5000005000) on conflict do nothing;
create table if not exists tasks (
    key text primary key, owner bigint not null references users, description text not null, due date not null)
"""


class Todo(TypedDict):
    description: str
    date: str


class Decision(TypedDict):
    button: str
    message_id: int


class Shards(httpx.AsyncBaseTransport):
    """A stack of one-connection pools for each host: a single httpx pool is quadratic in its size."""

    def __init__(self) -> None:
        self.tls = httpx.create_ssl_context()
        self.idle: defaultdict[bytes, list[httpx.AsyncHTTPTransport]] = defaultdict(list)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        idle = self.idle[request.url.netloc]
        shard = idle.pop() if idle else httpx.AsyncHTTPTransport(verify=self.tls)
        try:
            response = await shard.handle_async_request(request)
            await response.aread()
            return response
        finally:
            idle.append(shard)


http = httpx.AsyncClient(transport=Shards(), timeout=60, trust_env=False)
pool = AsyncConnectionPool[psycopg.AsyncConnection[DictRow]](
    DATABASE_URL, min_size=4, open=False,
    kwargs={"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row},
)  # fmt: skip


async def telegram(method: str, **call: Any) -> None:
    response = await http.post(f"{TELEGRAM_URL}/{method}", json=call)
    if response.is_error and "message is not modified" not in response.text:
        raise ConnectionError(f"{method}: {response.text}")  # Not httpx's error, which quotes the token.


async def ask(system: str, tool: Json, text: str) -> Json | None:
    """The arguments with which the model calls the tool, if it does."""
    today = datetime.datetime.now(datetime.UTC).date()
    request = {
        "model": "glm-5.2", "max_tokens": 1024, "system": f"{system}\nToday is {today}.",
        "tools": [tool], "messages": [{"role": "user", "content": text}],
    }  # fmt: skip
    response = (await http.post(MODEL_URL, json=request, headers=MODEL_HEADERS)).raise_for_status()
    return next((block["input"] for block in response.json()["content"] if block["type"] == "tool_use"), None)


async def select_skill(text: str) -> str | None:
    """A load nonce, if the model loads the todo skill."""
    call = await ask(SYSTEM, SKILL_LOAD, text)
    return secrets.token_urlsafe(12) if call and call.get("plugin") == "todo" else None


async def invoke_skill(text: str, nonce: str) -> Todo | None:
    call = await ask(f"{SYSTEM}\n{TODO_SKILL}\nload_nonce: {nonce}", SKILL_INVOKE, text)
    if not call or call.get("load_nonce") != nonce or call.get("action") != "propose_create":
        return None
    due = datetime.date.fromisoformat(call["input"]["date"])
    return {"description": str(call["input"]["description"]), "date": due.isoformat()}


def preview(update_id: int, todo: Todo | None) -> Json:
    """The body of a sendMessage call. A button carries its label and the id of the update that began it all."""
    if todo is None:
        return {"text": "What should I remind you of, and when?"}
    rows = [[{"text": label, "callback_data": f"{label}:{update_id}"} for label in row] for row in BUTTONS]
    text = f"Create this todo?\n{todo['description']}\nDue {todo['date']}"
    return {"text": text, "reply_markup": {"inline_keyboard": rows}}


def tapped(query: Json) -> tuple[str, Decision]:
    """The proposal's key and the decision. The key holds the sender, so nobody decides for another."""
    button, _, update_id = query.get("data", "").partition(":")
    return f"{query['from']['id']}-{update_id}", {"button": button, "message_id": query["message"]["message_id"]}


async def execute(key: str, user: int, todo: Todo, decision: Decision) -> None:
    """Safe to repeat: the key is unique and the edit is always the same."""
    text = "Nothing was saved. Write again to start over."
    if decision["button"] == "Approve":
        async with pool.connection() as connection:
            row = key, user, todo["description"], todo["date"]
            await connection.execute("insert into tasks values (%s, %s, %s, %s) on conflict do nothing", row)
        text = f"Todo created: {todo['description']}\nDue {todo['date']}"
    await telegram("editMessageText", chat_id=user, message_id=decision["message_id"], text=text)


def application(
    lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]], on_message: Handler, on_tap: Handler
) -> FastAPI:
    app = FastAPI(lifespan=lifespan, openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})

    @app.post("/telegram/webhook")
    async def webhook(request: Request) -> Response:
        if not hmac.compare_digest(request.headers.get("x-telegram-bot-api-secret-token", "").encode(), SECRET):
            return Response(status_code=403)
        update = await request.json()
        event = update.get("callback_query") or update.get("message", {})
        if "text" not in event and "data" not in event:
            return Response()
        async with pool.connection() as connection:
            found = await connection.execute("select 1 from users where telegram_id = %s", [event["from"]["id"]])
        if not found.rowcount:
            return Response()
        return JSONResponse(await (on_tap if "callback_query" in update else on_message)(update))

    @app.get("/readyz")
    async def ready() -> Response:
        return Response()

    return app


def serve(app: FastAPI) -> None:
    """Preloaded workers on one port. Unlike uvicorn's own, each has a stable name: `app.state.worker`."""

    def work(number: int) -> None:
        app.state.worker = f"worker-{number}"
        listener = socket.socket()
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.bind(("127.0.0.1", int(os.environ["SAYSO_PORT"])))
        config = uvicorn.Config(
            app, loop="uvloop", http="httptools", log_level="warning", proxy_headers=False, timeout_keep_alive=75
        )
        uvicorn.Server(config).run([listener])

    with psycopg.connect(DATABASE_URL) as connection:
        connection.execute(SCHEMA)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that the other workers end with this one.
    gc.freeze()
    for number in range(1, int(os.environ.get("PEER_WORKERS", 2))):
        multiprocessing.get_context("fork").Process(target=work, args=[number], daemon=True).start()
    work(0)
