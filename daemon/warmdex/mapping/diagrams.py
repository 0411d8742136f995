"""Draws modules and their dependencies. Names and paths are escaped, so they are never read as markup."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from warmdex.mapping.modules import Architecture, Dependency, Module
from warmdex.text.plurals import plural

_MAX_ARROWS_PER_MODULE = 2
_MIN_SHARE = 0.15  # a module's second arrow needs this share of its outgoing links
_MIN_REVERSE_RATIO = 0.3  # an arrow needs this ratio to the links in the opposite direction, so that layers show
_WIDTH = 30
_MAX_LINES = 4
_LONG_WORD = re.compile(r"\S{2,}(\S{40})")
# Characters to escape. In PlantUML a single `_`, `.`, `/` or `-` is plain text, but a pair starts a style, and one at
# the start of a line may begin a list.
_MARKUP = re.compile(r"[^\w ,./:()-]|([_./-])(?=\1)|(?<=[_./-])[_./-]|^[^\w(]|(?<!\w)_|:(?! )")


def mermaid(architecture: Architecture, remarks: Sequence[str]) -> str:
    def text(data: str) -> str:
        return _MARKUP.sub(lambda found: f"#{ord(found[0])};", data)

    arrows = _worth_drawing(architecture)
    lines = ["flowchart TD"]
    for number, module in enumerate(architecture.modules):
        label = "<br>".join(_label(module, text))
        lines.append(f'  m{number}["{label}"]')
    lines += [f"  m{it.user} {'-.->' if it.is_guess else '-->'}|{it.links}| m{it.used}" for it in arrows]
    caption = "<br>".join(map(text, _caption(architecture, arrows, remarks)))
    return "\n".join([*lines, f'  caption["{caption}"]', "  style caption fill:none,stroke:none"])


def plantuml(architecture: Architecture, remarks: Sequence[str]) -> str:
    def text(data: str) -> str:
        return _MARKUP.sub(lambda found: f"<U+{ord(found[0]):04X}>", data)

    arrows = _worth_drawing(architecture)
    lines = ["@startuml", "skinparam shadowing false", "skinparam defaultTextAlignment center"]
    for number, module in enumerate(architecture.modules):
        label = "\\n".join(_label(module, text))
        lines.append(f'rectangle "{label}" as m{number}')
    lines += [f"m{it.user} {'..>' if it.is_guess else '-->'} m{it.used} : {it.links}" for it in arrows]
    caption = "\\n".join(map(text, _caption(architecture, arrows, remarks)))
    return "\n".join([*lines, f"caption {caption}", "@enduml"])


FORMATS: Mapping[str, Callable[[Architecture, Sequence[str]], str]] = {"mermaid": mermaid, "plantuml": plantuml}


def _worth_drawing(architecture: Architecture) -> list[Dependency]:
    """Return each module's strongest dependencies. Nearly every module uses every other, so all would be clutter."""
    links = Counter({(it.user, it.used): it.links for it in architecture.dependencies})
    between = [it for it in architecture.dependencies if it.user != it.used]
    totals, counts, drawn = Counter[int](), Counter[int](), []
    for dependency in between:
        totals[dependency.user] += dependency.links
    for it in between:
        if it.links < _MIN_REVERSE_RATIO * links[it.used, it.user]:
            continue
        if not counts[it.user] or (
            counts[it.user] < _MAX_ARROWS_PER_MODULE and it.links >= _MIN_SHARE * totals[it.user]
        ):
            counts[it.user] += 1
            drawn.append(it)
    return drawn


def _label(module: Module, text: Callable[[str], str]) -> list[str]:
    size = plural(len(module.files), "file")
    details = [*_wrapped(", ".join(module.symbols)), f"({size})"]
    return [*(f"<b>{text(it)}</b>" for it in _wrapped(module.name)), *map(text, details)]


def _wrapped(text: str) -> list[str]:
    printable = "".join(it if it.isprintable() else "?" for it in text)
    clipped = _LONG_WORD.sub(r"…\1", printable)
    return textwrap.wrap(clipped, _WIDTH, break_long_words=False, break_on_hyphens=False)[:_MAX_LINES]


def _caption(architecture: Architecture, arrows: Sequence[Dependency], remarks: Sequence[str]) -> list[str]:
    left_out = sum(it.user != it.used for it in architecture.dependencies) - len(arrows)
    lines = []
    if arrows:
        lines.append("Arrows lead to what is used, and count pairs of files.")
    if any(arrow.is_guess for arrow in arrows):
        lines.append("Dashed arrows are guesses.")
    if left_out:
        lines.append(f"Weaker dependencies not drawn: {left_out}.")
    return [*lines, *remarks] or ["No dependencies between modules were found."]
