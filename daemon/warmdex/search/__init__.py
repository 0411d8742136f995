"""From a query to ranked places in a snapshot. It knows nothing of MCP or of the wording of replies."""
