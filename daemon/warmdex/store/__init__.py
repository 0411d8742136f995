"""What survives a restart. All of it can be derived again, so a failure here costs time and never an answer."""
