"""Reads from git, which is run so that it takes no lock and starts no program named by a repository's config."""
