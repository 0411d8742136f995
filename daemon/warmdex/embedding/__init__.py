"""Embedding models, local and remote, that turn text into vectors."""
