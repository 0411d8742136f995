"""In a parser worker: from bytes to `Facts`."""

from collections.abc import Callable, Mapping

import msgspec
from tree_sitter import Node

from warmdex.parsing import languages, syntax
from warmdex.parsing.content import decode_outline
from warmdex.parsing.facts import ecmascript, names, python
from warmdex.parsing.facts.builder import Builder
from warmdex.parsing.facts.model import Facts, FactsRequest, Subject
from warmdex.parsing.facts.typed.csharp import CSharp
from warmdex.parsing.facts.typed.go import Go
from warmdex.parsing.facts.typed.java import Java
from warmdex.parsing.facts.typed.rust import Rust
from warmdex.text import encoding

EXTRACTORS: Mapping[str, Callable[[Node, Builder], None]] = {
    "csharp": CSharp.extract,
    "go": Go.extract,
    "java": Java.extract,
    "javascript": ecmascript.extract,
    "python": python.extract,
    "rust": Rust.extract,
    "tsx": ecmascript.extract,
    "typescript": ecmascript.extract,
}


def answer(request: FactsRequest) -> list[bytes]:
    return [msgspec.msgpack.encode(extract(subject)) for subject in request.subjects]


def extract(subject: Subject) -> Facts:
    source, outline = encoding.readable(subject.data).encode(), decode_outline(subject.outline)
    language = languages.refine(subject.language, source)
    facts = Builder(source, language, outline)
    if subject.unparsed or language not in languages.LANGUAGES:
        return facts.finish(subject.unparsed)
    try:
        root = syntax.parse(source, language).root_node
    except syntax.TooComplexError as error:
        return facts.finish(str(error))
    try:
        EXTRACTORS.get(language, names.extract)(root, facts)
    except RecursionError:  # so extractors may recurse: only generated code nests this deep
        facts = Builder(source, language, outline)
        names.extract(root, facts)
    return facts.finish()
