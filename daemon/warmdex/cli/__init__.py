"""The `warmdex` command. It imports very little, so that it starts fast, and leaves the work to the daemon."""
