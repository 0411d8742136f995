"""A component's scripts. The code in its markup has scopes that no script could spell, so `facts` reads that."""

from warmdex.languages.components.markup import Markup
from warmdex.languages.regions import Embedded, separated

_SCRIPT_TYPES = ("", "module", "text/javascript", "text/typescript")


def find(source: bytes, language: str) -> Embedded:
    markup = Markup(source, language)
    scripts = [it for it in markup.scripts if markup.value(it, "type") in _SCRIPT_TYPES]
    regions = sorted(span for span in (markup.front_matter, *(it.text for it in scripts)) if span)
    dialects = {markup.value(it, "lang") for it in scripts}
    if dialects & {"tsx", "jsx"}:
        return separated("tsx", regions)
    is_typed = language == "astro" or dialects & {"ts", "typescript"}
    return separated("typescript" if is_typed else "javascript", regions)
