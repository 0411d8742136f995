"""Sources of file events, behind one interface."""
