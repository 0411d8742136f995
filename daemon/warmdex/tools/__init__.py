"""The tools: their arguments, their access rules and the wording of their replies."""
