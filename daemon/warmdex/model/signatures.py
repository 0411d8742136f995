"""Which parameter takes each argument of a call."""

from collections.abc import Sequence

from warmdex.model.expressions import Arguments
from warmdex.model.facts import TRAILING, Parameter


def taking(parameters: Sequence[Parameter], place: int | str) -> Parameter | None:
    """The parameter that takes the argument at this position, or with this keyword."""
    if isinstance(place, str):
        named = next((it for it in parameters if it.keyword == place), None)
        return named or next((it for it in parameters if it.passing == "keywords"), None)
    for index, parameter in enumerate(it for it in parameters if it.passing in ("position", "rest")):
        if index == place or parameter.passing == "rest":
            return parameter
    return None


def matched(parameters: Sequence[Parameter], arguments: Arguments) -> list[Parameter] | None:
    """The parameter for each of `arguments.values`, or None if the call does not fit by number and keywords."""
    named = [taking(parameters, keyword) for keyword, _ in arguments.keywords]
    for index, (keyword, _) in enumerate(arguments.keywords):
        if keyword == TRAILING:
            named[index] = _taking_trailing([it for it in parameters if it not in named], len(arguments.positional))
    unnamed = [it for it in parameters if it.passing != "position" or it not in named]
    # Leaves out optional parameters from the end, so that a trailing closure still reaches the last required one.
    spare = sum(it.passing == "position" for it in unnamed) - len(arguments.positional)
    skipped = [it for it in unnamed if it.passing == "position" and it.is_optional][::-1][: max(spare, 0)]
    unnamed = [it for it in unnamed if it not in skipped]
    takers = [*(taking(unnamed, index) for index in range(len(arguments.positional))), *named]
    found = [it for it in takers if it is not None]
    required = (it for it in parameters if not it.is_optional and it.passing in ("position", "keyword"))
    return found if len(found) == len(takers) and all(it in found for it in required) else None


def _taking_trailing(unnamed: Sequence[Parameter], positional: int) -> Parameter | None:
    """The first required parameter that no other argument is for, or else the last optional one."""
    taken = [taking(unnamed, index) for index in range(positional)]
    free = [it for it in unnamed if it not in taken and it.passing not in ("receiver", "rest")]
    return next((it for it in free if not it.is_optional), free[-1] if free else None)
