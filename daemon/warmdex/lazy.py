"""A `cached_property` that takes no lock."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251 - type checkers know that one can be assigned to
else:

    class cached_property:  # noqa: N801
        """Computes an attribute at its first use. Two threads that race may both compute it.

        In Python 3.11, the one in `functools` holds a single lock for all instances while it computes, so one call
        that is slow to open its workspace would hold up every other.
        """

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
