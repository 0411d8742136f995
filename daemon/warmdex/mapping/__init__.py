"""Builds a map of a repository from its code graph.

dependencies   collects the definitions that each file uses
guesses        guesses them for languages whose names are not resolved
focus          resolves the `focus` argument to files and definitions
ranking        ranks files and definitions, overall or around a focus
signatures     shortens a definition to one line
louvain        the worker process that clusters files
modules        groups files into named modules
diagrams       draws those modules as Mermaid or PlantUML
"""
