"""File edits that change only the bytes asked for, and that happen completely or not at all."""
