"""Fits warmdex into a machine and its clients, takes it out again, and finds what is wrong."""
