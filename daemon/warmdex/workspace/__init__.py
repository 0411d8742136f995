"""Which files a workspace has, and when they change. Nothing here knows what is in the index."""
