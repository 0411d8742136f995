"""Keeps a long line from filling a reply."""

WIDTH = 140


def clip(text: str, focus: int = 0) -> str:
    """Shorten a long line to the part around the offset `focus`. Up to WIDTH characters of indentation are free."""
    indentation = len(text) - len(text.lstrip())
    if indentation <= WIDTH and len(text) - indentation <= WIDTH:
        return text
    start = max(0, min(focus - WIDTH // 3, len(text) - WIDTH))
    before = "…" if start > 0 else ""
    after = "…" if start + WIDTH < len(text) else ""
    return before + text[start : start + WIDTH] + after
