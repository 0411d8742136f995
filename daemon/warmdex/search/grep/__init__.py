"""Every line that matches a pattern. It reads the files themselves; the index only rules files out."""
