"""Text as people save it, and the words in it. No I/O."""
