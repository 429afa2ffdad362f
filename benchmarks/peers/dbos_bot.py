"""The assistant as a DBOS workflow: one for each proposal, recovered from Postgres at every start.

An update is acknowledged once DBOS has stored it. Each worker is an executor with a stable id of its own,
as DBOS asks of a deployment without Conductor.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import chat
from chat import Decision, Json
from dbos import DBOS, DBOSConfig, SetWorkflowID, error
from fastapi import FastAPI

APPROVAL_SECONDS = 24 * 3600

select_skill = DBOS.step(retries_allowed=True)(chat.select_skill)
invoke_skill = DBOS.step(retries_allowed=True)(chat.invoke_skill)
telegram = DBOS.step(retries_allowed=True)(chat.telegram)
execute = DBOS.step(retries_allowed=True)(chat.execute)


@DBOS.workflow()
async def propose(update_id: int, user: int, text: str) -> None:
    nonce = await select_skill(text)
    todo = await invoke_skill(text, nonce) if nonce else None
    await telegram("sendMessage", chat_id=user, **chat.preview(update_id, todo))
    if todo is None:
        return
    decision: Decision | None = await DBOS.recv_async("decision", timeout_seconds=APPROVAL_SECONDS)
    if decision is not None:
        await execute(f"{user}-{update_id}", user, todo, decision)


async def on_message(update: Json) -> Json:
    user = update["message"]["from"]["id"]
    with SetWorkflowID(f"{user}-{update['update_id']}"):
        await DBOS.start_workflow_async(propose, update["update_id"], user, update["message"]["text"])
    return {"method": "sendChatAction", "chat_id": user, "action": "typing"}


async def on_tap(update: Json) -> Json:
    key, decision = chat.tapped(update["callback_query"])
    with suppress(error.DBOSNonExistentWorkflowError):
        await DBOS.send_async(key, decision, "decision", idempotency_key=f"{key}-decision")
    return {"method": "answerCallbackQuery", "callback_query_id": update["callback_query"]["id"]}


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    config: DBOSConfig = {
        "name": "assistant",
        "system_database_url": chat.DATABASE_URL,
        "executor_id": app.state.worker,
        "sys_db_pool_size": 8,
        "max_executor_threads": 4,  # Faster on two cores than the unbounded default.
        "db_engine_kwargs": {"pool_pre_ping": False},  # DBOS retries on a lost connection anyway.
        "enable_otlp": False,
        "log_level": "WARNING",
    }
    async with chat.pool, chat.http:
        DBOS(config=config)
        DBOS.launch()  # On this loop, so that recovered workflows share its pools.
        yield
        DBOS.destroy()


if __name__ == "__main__":
    DBOS.migrate(chat.DATABASE_URL)
    chat.serve(chat.application(lifespan, on_message, on_tap))
