"""A guard: keeps chosen plugins from acting at night."""

from pydantic import Field

from sayso import Event, Hook, Person, Refused, Settings, define_plugin


class QuietSettings(Settings):
    plugins: list[str] = Field(default=["typefully"], description="The plugins that must keep quiet.")
    start: int = Field(default=22, ge=0, le=23, description="The first quiet hour, on the person's own clock.")
    hours: int = Field(default=9, ge=1, le=24)


class KeepQuiet(Hook):
    """Refuses during quiet hours."""

    def guard(self, event: Event, person: Person, settings: QuietSettings) -> None:
        if event.plugin in settings.plugins and (person.now.hour - settings.start) % 24 < settings.hours:
            raise Refused(f"These are quiet hours, until {(settings.start + settings.hours) % 24:02}:00.")


plugin = define_plugin(
    id="quiet_hours",
    version="1.0.0",
    display_name="Quiet hours",
    summary="Keeps chosen plugins from acting at night.",
    settings=QuietSettings,
    hooks=[KeepQuiet],
)
