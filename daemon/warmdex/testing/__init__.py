"""Runs a project's tests in its own environment, and reads what they report."""
