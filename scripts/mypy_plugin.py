"""A mypy plugin that rejects `[item] * flag` and `"text" * flag`. Only a type checker can tell a flag from a count."""

from collections.abc import Callable

from mypy.plugin import MethodContext, Plugin
from mypy.subtypes import is_proper_subtype
from mypy.types import Type

_REPETITIONS = {
    f"builtins.{sequence}.{method}"
    for sequence in ("list", "tuple", "str", "bytes")
    for method in ("__mul__", "__rmul__", "__imul__")
}


def _reject_flag(call: MethodContext) -> Type:
    if is_proper_subtype(call.arg_types[0][0], call.api.named_generic_type("builtins.bool", [])):
        call.api.fail("A sequence is multiplied by a bool. Use an `if`.", call.context)
    return call.default_return_type


class NoRepetitionByFlag(Plugin):
    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        return _reject_flag if fullname in _REPETITIONS else None


def plugin(version: str) -> type[Plugin]:
    return NoRepetitionByFlag
