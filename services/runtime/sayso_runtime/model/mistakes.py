"""What a model is told about its own mistake, so that Try again does not meet the same one."""

from sayso_runtime.model.provider import ModelError
from sayso_runtime.turns.events import Mistake, TurnFailed

# What the second call answers when the first has loaded a plugin that cannot do the job.
WRONG_PLUGIN = "WRONG_PLUGIN"

_ADVICE: dict[Mistake, str] = {
    "several_calls": "you made several calls. Make one call. Several todos go in one call of lists, if it is offered. "
    "For other jobs, do the first, with more: true",
    "unknown_tool": "you called a tool that was not offered. Call the one that is",
    "unknown_plugin": "you named a plugin that is not offered. Load one that is",
    "wrong_plugin": "{plugin} was the wrong plugin. Load another, or say that none fits",
    "unknown_action": "{plugin} has no such action. Use one that it lists, or load another plugin",
    "unknown_draft": "you named a draft that is not open",
    "bad_arguments": "your call did not fit the tool. Follow its schema, and copy any load_nonce exactly",
    "refused_input": "{plugin} refused your input. Give only the action's own fields, each as its schema says",
}


class Mistaken(ModelError):
    """A response that cannot be used, for a reason that the model can be told. `plugin` is the one that was loaded."""

    def __init__(self, mistake: Mistake, plugin: str = "") -> None:
        super().__init__("model_invalid_output")
        self.mistake, self.plugin = mistake, plugin


def describe_failure(failure: TurnFailed) -> str:
    """Return the note about a failed turn. It has only Sayso's words, and none of what the model wrote."""
    advice = f": {_ADVICE[failure.mistake].format(plugin=failure.plugin)}" if failure.mistake else ""
    return f"[That message could not be handled{advice}.]"
