"""What agents send and get. These models parse and write the bodies, and the OpenAPI document is made from them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sayso_shared.agents.submissions import State

PREFIX = "/api/v1"
LARGEST_BODY = 256 * 1024
LONGEST_WAIT = 60

Wait = Annotated[float, Field(ge=0, le=LONGEST_WAIT, allow_inf_nan=False)]
IdempotencyKey = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[ -~]*$")]


class ResponseBody(BaseModel):
    """A JSON object that Sayso sends. A later release may add fields."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Action(ResponseBody):
    """Something that the agent may ask for."""

    plugin: str
    action: str
    description: str
    effect: Literal["read", "write"]
    """A read is answered at once. A write waits for the person's approval."""
    input_schema: dict[str, Any]
    """The JSON Schema of the action's input."""


class Actions(ResponseBody):
    """The actions that are both on the agent's list and allowed to its person."""

    actions: list[Action]


class NewRequest(BaseModel):
    """One call that the agent asks Sayso to make."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    plugin: str = Field(min_length=1, max_length=200)
    action: str = Field(min_length=1, max_length=200)
    input: dict[str, Any]
    """The action's input, as its schema describes it."""
    reason: str | None = Field(None, max_length=500)
    """Why the agent asks. The person sees this as the agent's own words."""
    merge: bool = False
    """Whether an identical write is the same request while that is open, and for two minutes afterwards.

    Those minutes end early if the agent withdraws it, or sends another write.
    """


class Request(ResponseBody):
    """A request as it stands."""

    id: str
    state: State
    plugin: str
    action: str
    result: dict[str, Any] | None = None
    """Once it has succeeded, the `title`, `text` and `lines` of the answer or the receipt."""
    reason: str | None = None
    """The person's words, if they declined and gave any."""
    message: str
    """What the state means, in a sentence or two."""
    replayed: bool
    """Whether this call found an earlier request, and so made none."""


class Error(ResponseBody):
    """Why a call was refused."""

    error: str
    """A code for programs."""
    message: str
    """A sentence for people."""
    field: str | None = None
    """The field, parameter or header at fault."""
