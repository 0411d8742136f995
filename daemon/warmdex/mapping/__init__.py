"""How a repository fits together, worked out from its code graph.

dependencies   which definitions each file uses
guesses        the same for languages whose names are not resolved
focus          which files and definitions a caller's words mean
ranking        the files and definitions that matter most, overall or around a focus
signatures     a definition on one line
louvain        the worker that clusters files
modules        files grouped into modules, each with a name
diagrams       those modules as Mermaid or PlantUML
"""
