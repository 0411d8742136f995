"""Text decoding and tokenising. No I/O."""
