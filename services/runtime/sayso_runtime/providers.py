"""Chooses who understands messages: the configured model, or the built-in interpreter when there is none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from sayso_runtime.model.provider import BUILT_IN, Provider, Said
from sayso_runtime.model.wire.client import ModelClient
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.db.database import Database
from sayso_shared.settings.model_groups import ModelSettings
from sayso_shared.settings.tokens import Limits

Briefing = Callable[[Database, Turn, Sequence[Said], Sequence[Draft]], tuple[Provider, Sequence[Draft]]]


@dataclass(frozen=True)
class ChosenProvider:
    """The provider that the settings call for, with any preparation that it needs."""

    provider: Provider
    brief: Briefing | None = None
    """A function that prepares the provider, and the drafts that it may see, for one turn. A model needs none."""
    limits: Limits = field(default_factory=Limits)
    lacks_encoder: Callable[[], bool] = lambda: False

    @property
    def has_model(self) -> bool:
        return self.provider.name != BUILT_IN


def choose_provider(settings: ModelSettings, *, needs_encoder: bool = False) -> ChosenProvider:
    """Return the provider. With `needs_encoder`, the interpreter waits for its encoder, or a PlainError is raised."""
    if settings.has_model:
        return ChosenProvider(ModelClient(settings), limits=settings.token_limits)
    # The interpreter's rules take time and memory to load, which an installation with a model should not pay.
    from sayso_runtime.interpreter.briefing import brief_interpreter
    from sayso_runtime.interpreter.loading import Loading, load_meanings
    from sayso_runtime.interpreter.provider import Interpreter

    loaded = load_meanings(settings.encoder_folder) if needs_encoder else None
    loading = Loading(settings.encoder_folder, loaded)
    return ChosenProvider(
        Interpreter(loaded), partial(brief_interpreter, loading), lacks_encoder=lambda: loading.has_failed
    )
