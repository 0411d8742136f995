"""Changes to files that touch only the bytes asked for, and that either happen whole or not at all."""
