"""Python's own parser, which refuses wrong indentation where tree-sitter does not."""

import ast
import re
import warnings

# The project's Python may be newer than the daemon's: type aliases, type parameters, quotes inside an f-string.
_NEWER_PYTHON = re.compile(r"""^\s*type \w|\b(?:def|class) \w+\[|\bf["'].*\{""")


def error_line(text: str) -> int | None:
    """The line of the first syntax error, 0 if there is none, or None if this parser cannot judge the text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError) as error:
        if type(error) is SyntaxError and _NEWER_PYTHON.search(error.text or ""):  # wrong indentation is a subclass
            return None
        return getattr(error, "lineno", 0) or text.count("\n") or 1
    except (RecursionError, MemoryError):
        pass
    return 0
