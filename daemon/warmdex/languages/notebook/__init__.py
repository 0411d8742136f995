"""Jupyter notebooks."""

from warmdex.languages import python
from warmdex.languages.language import Language

_PYTHON = python.LANGUAGES[0]

LANGUAGES = [
    Language(
        name="notebook",
        aliases=("ipynb", "jupyter"),
        family="python",
        suffixes=(".ipynb",),
        embeds=("python",),
        indented_header=_PYTHON.indented_header,
        top_level_blank_lines=_PYTHON.top_level_blank_lines,
    )
]
