"""Vue, Svelte and Astro: files of markup and scripts, each of which is a component."""

import re
from dataclasses import replace

from warmdex.languages.language import Language

_SVELTE = Language(
    name="svelte",
    family="ecmascript",
    suffixes=(".svelte",),
    embeds=("javascript", "typescript", "tsx"),
    has_default_exports=True,
    is_component=True,
)
_ASTRO = replace(_SVELTE, name="astro", suffixes=(".astro",))
_VUE = replace(
    _SVELTE,
    name="vue",
    suffixes=(".vue",),
    hyphenated_names=re.compile(r"(?<=<)\w+(?:-\w+)+|(?<=[\s:])\w+(?:-\w+)++(?==)"),
)

LANGUAGES = [_VUE, _SVELTE, _ASTRO]
