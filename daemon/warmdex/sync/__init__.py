"""The only writer of the index: the barrier, ingest, merging, embedding and publishing."""
