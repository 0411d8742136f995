"""One warm, always-current code index, shared by every session and worktree on the machine."""
