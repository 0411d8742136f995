"""Segments and snapshots. Nothing here starts a thread or takes a lock."""
