"""Scripts that run in a project's interpreter, not the daemon's: standard library only, from Python 3.8 on."""
