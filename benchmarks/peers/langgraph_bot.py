"""The assistant as a LangGraph graph: one thread for each proposal, checkpointed in Postgres.

The library neither restarts a run that a crash cut short nor keeps two runs off one thread (both belong to
LangGraph's server product). That leaves a choice about when to acknowledge a message:

PEER_ACK=late    After the preview (the default). Telegram redelivers after a crash, but it opens only 100 connections.
PEER_ACK=early   At once. A crowd is served sooner, but a crash loses the messages in flight.

A tap is always acknowledged late. PEER_DURABILITY is LangGraph's `durability`. The default, `exit`, is the fastest and
still stores the interrupt; `sync` stores every step, which spares a repeated model call after a crash.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypedDict, cast

import chat
import langsmith
from chat import Decision, Json, Todo
from fastapi import FastAPI
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Durability, RetryPolicy, interrupt

ACK_EARLY = os.environ.get("PEER_ACK", "late") == "early"
DURABILITY = cast(Durability, os.environ.get("PEER_DURABILITY", "exit"))


class State(TypedDict, total=False):
    update_id: int
    user: int
    text: str
    nonce: str | None
    todo: Todo | None
    decision: Decision


async def select_skill(state: State) -> State:
    if "text" not in state:  # A tap on an unknown thread starts the graph with no input.
        return {"nonce": None}
    return {"nonce": await chat.select_skill(state["text"])}


async def invoke_skill(state: State) -> State:
    return {"todo": await chat.invoke_skill(state["text"], state["nonce"]) if state["nonce"] else None}


async def proposed(state: State) -> str:
    return "present" if state["todo"] else END


async def present(state: State) -> State:
    """The caller sends the preview, so no tap can arrive before the interrupt is stored."""
    return {"decision": interrupt(chat.preview(state["update_id"], state["todo"]))}


async def execute(state: State, config: RunnableConfig) -> State:
    assert state["todo"]
    await chat.execute(config["configurable"]["thread_id"], state["user"], state["todo"], state["decision"])
    return {}


builder = StateGraph(State)
builder.add_node(select_skill, retry_policy=RetryPolicy())
builder.add_node(invoke_skill, retry_policy=RetryPolicy())
builder.add_node(present)
builder.add_node(execute, retry_policy=RetryPolicy())
builder.add_edge(START, "select_skill")
builder.add_edge("select_skill", "invoke_skill")
builder.add_conditional_edges("invoke_skill", proposed, ["present", END])
builder.add_edge("present", "execute")
graph: CompiledStateGraph[State, None, State, State]
background: set[asyncio.Task[None]] = set()


def spawn(work: Coroutine[Any, Any, None]) -> None:
    background.add(task := asyncio.create_task(work))
    task.add_done_callback(background.discard)


async def propose(update_id: int, user: int, text: str) -> None:
    thread: RunnableConfig = {"configurable": {"thread_id": f"{user}-{update_id}"}}
    begun = (await graph.aget_state(thread)).created_at  # A redelivery goes on from the last checkpoint.
    start: State | None = None if begun else {"update_id": update_id, "user": user, "text": text}
    state = await graph.ainvoke(start, thread, durability=DURABILITY)
    if "decision" not in state:
        body = state["__interrupt__"][0].value if state["todo"] else chat.preview(update_id, None)
        await chat.telegram("sendMessage", chat_id=user, **body)


async def on_message(update: Json) -> Json:
    user = update["message"]["from"]["id"]
    run = propose(update["update_id"], user, update["message"]["text"])
    if ACK_EARLY:
        spawn(run)
        return {"method": "sendChatAction", "chat_id": user, "action": "typing"}
    spawn(chat.telegram("sendChatAction", chat_id=user, action="typing"))
    await run
    return {}


async def on_tap(update: Json) -> Json:
    key, decision = chat.tapped(update["callback_query"])
    await graph.ainvoke(Command(resume=decision), {"configurable": {"thread_id": key}}, durability=DURABILITY)
    return {"method": "answerCallbackQuery", "callback_query_id": update["callback_query"]["id"]}


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    global graph
    async with chat.pool, chat.http:
        graph = builder.compile(checkpointer=AsyncPostgresSaver(chat.pool))
        yield
        await asyncio.gather(*background, return_exceptions=True)


if __name__ == "__main__":
    langsmith.configure(enabled=False)
    with PostgresSaver.from_conn_string(chat.DATABASE_URL) as saver:
        saver.setup()
    chat.serve(chat.application(lifespan, on_message, on_tap))
