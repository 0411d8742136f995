"""English plurals for replies."""


def plural(count: float, noun: str) -> str:
    """Return a count with its noun: `1 file`, `2 files`."""
    number = f"{count:g}" if isinstance(count, float) else str(count)
    return f"{number} {noun}" if count == 1 else f"{number} {noun}s"
