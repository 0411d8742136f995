"""One module for each tool, or small family of tools."""
