"""The daemon process: its socket, its sessions and its life."""
