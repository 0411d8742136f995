"""The index in memory, and the threads that keep it current."""
