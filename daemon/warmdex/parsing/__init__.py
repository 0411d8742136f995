"""From the text of a file to its definitions, chunks and terms. A file with syntax errors still yields them."""
