"""Dataclasses that nothing may change, and that are quick to make."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """Make the class a dataclass that is frozen to the type checker, and is compared and hashed by its fields.

    One that is also frozen at run time takes several times as long to make, and a journey makes dozens. What a plugin
    is handed must still be that kind, since nothing checks a plugin's types.
    """
    return dataclass(cls, unsafe_hash=True)


if TYPE_CHECKING:  # mypy checks the changes against the fields only for the standard library's function.
    from dataclasses import replace as replace
else:

    def replace(original, /, **changes):
        """Do as `dataclasses.replace` does, at a third of its cost, for a class that holds only its arguments."""
        return type(original)(**vars(original) | changes)
