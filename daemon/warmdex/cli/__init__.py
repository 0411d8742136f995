"""The `warmdex` command. Like the shim it imports next to nothing, and leaves the work to the daemon."""
