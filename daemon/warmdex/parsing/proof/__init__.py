"""Proves, before it is written, that an edit of one definition leaves the rest of its file alone."""
