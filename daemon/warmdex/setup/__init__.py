"""Installs warmdex on a machine and in its clients, uninstalls it, and diagnoses problems."""
