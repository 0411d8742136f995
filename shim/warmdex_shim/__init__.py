"""The stdio MCP server that clients spawn. Standard library only: its imports are its start-up time."""

__version__ = "0.1.0"
