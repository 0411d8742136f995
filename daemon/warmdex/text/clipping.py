"""Keeps a long line from filling a reply."""

WIDTH = 140


def clip(text: str, focus: int = 0) -> str:
    """A long line is cut to the part around `focus`."""
    if len(text) <= WIDTH + len(text) - len(text.lstrip()) <= 2 * WIDTH:
        return text
    start = max(0, min(focus - WIDTH // 3, len(text) - WIDTH))
    return "…" * (start > 0) + text[start : start + WIDTH] + "…" * (start + WIDTH < len(text))
