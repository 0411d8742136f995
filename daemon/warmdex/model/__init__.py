"""The types that the layers share. Nothing here does I/O."""
