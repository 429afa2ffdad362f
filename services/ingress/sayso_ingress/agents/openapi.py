"""The API's OpenAPI document."""

from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import models_json_schema

from sayso_ingress.agents.wire import LARGEST_BODY, PREFIX, Actions, Error, IdempotencyKey, NewRequest, Request, Wait

Json = dict[str, Any]

SCHEMAS = "#/components/schemas/{model}"
ERRORS = {
    401: "The token is missing or wrong, or its agent was removed.",
    403: "The action is not on the agent's list, or is not allowed to its person.",
    404: "The agent has no such request.",
    409: "The Idempotency-Key was used with another body.",
    413: f"The body is larger than {LARGEST_BODY // 1024} KiB.",
    422: "A field is bad or missing. The person has not been troubled.",
    429: "The agent is over a limit.",
    500: "Sayso, a plugin or a guard has failed.",
    503: "Sayso is paused or busy, or cannot reach its database.",
}
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait before trying again.", "schema": {"type": "integer"}}}


def describe_api() -> Json:
    models: list[type[BaseModel]] = [Actions, NewRequest, Request, Error]
    _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=SCHEMAS)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Sayso agent API",
            "version": "1",
            "description": "An agent asks, its person approves the exact call, and Sayso makes it once.",
        },
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": _describe_paths(),
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe_paths() -> Json:
    wait = _parameter("wait", "query", Wait, "How many seconds to wait for the request to settle.")
    key = _parameter("Idempotency-Key", "header", IdempotencyKey, "The same key gives the same request.")
    id = _parameter("id", "path", str, "The request's id.")
    submitted = {200: "A read's answer, or an earlier request.", 201: "A new request."}
    return {
        "/actions": {
            "get": {
                "operationId": "list_actions",
                "summary": "List what the agent may ask for",
                "responses": _responses(Actions, {200: "The actions and their schemas."}),
            }
        },
        "/requests": {
            "post": {
                "operationId": "submit_request",
                "summary": "Ask for an action",
                "parameters": [wait, key],
                "requestBody": {"required": True, "content": _content(NewRequest)},
                "responses": _responses(Request, submitted, 403, 409, 413, 422),
            }
        },
        "/requests/{id}": {
            "get": {
                "operationId": "get_request",
                "summary": "Read a request, or wait until it is settled",
                "parameters": [id, wait],
                "responses": _responses(Request, {200: "The request."}, 404, 422),
            },
            "delete": {
                "operationId": "withdraw_request",
                "summary": "Withdraw a request that is pending",
                "parameters": [id],
                "responses": _responses(Request, {200: "The request, unchanged if it was no longer pending."}, 404),
            },
        },
    }


def _parameter(name: str, place: str, kind: Any, description: str) -> Json:
    schema = TypeAdapter(kind).json_schema()
    return {"name": name, "in": place, "required": place == "path", "description": description, "schema": schema}


def _responses(model: type[BaseModel], successes: dict[int, str], *errors: int) -> Json:
    """Return an operation's responses, with the errors that any call may get."""
    responses: Json = {
        str(status): {"description": text, "content": _content(model)} for status, text in successes.items()
    }
    for status in sorted([401, 429, 500, 503, *errors]):
        headers = {"headers": RETRY_AFTER} if status in (429, 503) else {}
        responses[str(status)] = {"description": ERRORS[status], "content": _content(Error), **headers}
    return responses


def _content(model: type[BaseModel]) -> Json:
    return {"application/json": {"schema": {"$ref": SCHEMAS.format(model=model.__name__)}}}
