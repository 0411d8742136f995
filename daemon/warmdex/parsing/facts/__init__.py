"""What one file says about names: its scopes, what they bind, and each use. `graph` joins these facts across files.

The daemon imports only `model` and `typed.vocabulary`; the rest runs in the parser workers. A language gets an
extractor, which walks a syntax tree and tells a `Builder` what it sees, and an entry in `extract.EXTRACTORS`. One
without gets `names`.
"""
