"""The tools: their arguments, their rules of access and the wording of their replies."""
