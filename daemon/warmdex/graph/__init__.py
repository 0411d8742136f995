"""Who uses what. `graph.Graph` is the whole interface; tools get one from `tools.graphs.query_graph`.

From the bottom up:

    cache       all that has been worked out from one snapshot
    project     one call's access to facts; it records which files each result depends on
    resolver    scopes and members, with its parts `exports`, `inheritance`, `calls`, `extensions` and `generics`
    links       one file's uses, each joined to the definitions that it means
    context     one call's deadline and gaps
    link_index  links across the workspace, by name or by target
    hierarchy, implementations, callbacks, imports, references, callees, mentions
                the questions, which `graph` puts together

Nothing here knows a language: syntax arrives as `Facts`, and the rules for imports as a `ModuleSystem`. Nothing is
resolved until it is asked for, and a cached result never changes an answer.
"""
