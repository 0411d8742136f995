"""What survives a restart: the index, which is a cache, and apart from it the user's choices and the read log."""
