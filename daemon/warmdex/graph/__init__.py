"""Who uses what. `graph.Graph` is the whole interface; tools get one from `tools.graphs.query_graph`.

    facts_cache  each file's `Facts`, extracted on demand and stored by content
    cache        all that has been worked out from one snapshot
    project      one call's reading of a snapshot: it notes which files each result rests on
    resolver     scopes, imports, members and inheritance, for all languages
    links        a file's uses, each joined to the definitions that it means
    graph        the questions
    values       what a name can mean; `Node` stands for a definition

Nothing is resolved until it is asked for, and a memo never changes an answer, so answers owe nothing to history.

To add a language, write two things and list each:

1. An extractor, in `parsing.facts` (see its `model`, and `python` for an example). It knows the syntax. It gives each
   member of a type with bases an "override" use, and each import or export under another name a use with an `alias`.
2. A subclass of `modules.Modules`, in `languages`. It knows which files an import means and which are visible without.

Until it has both, a language's uses rest on the name alone.
"""
