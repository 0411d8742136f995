"""In a parser worker: from bytes to `Facts`."""

from types import ModuleType

import msgspec

from warmdex.languages import names, query_walker, registry, syntax
from warmdex.languages.builder import Builder
from warmdex.languages.language import Language
from warmdex.languages.regions import code_in
from warmdex.model.facts import Facts
from warmdex.parsing.content import decode_outline
from warmdex.parsing.pool import FactsRequest, Subject
from warmdex.text import encoding


def answer(request: FactsRequest) -> list[bytes]:
    return [msgspec.msgpack.encode(extract(subject)) for subject in request.subjects]


def extract(subject: Subject) -> Facts:
    source, outline = encoding.readable(subject.data).encode(), decode_outline(subject.outline, with_implicit=True)
    code = code_in(source, registry.refine(subject.language, source))
    language, facts = code.language, Builder(code, outline)
    if subject.unparsed or language not in registry.LANGUAGES:
        return facts.finish(subject.unparsed)
    try:
        root = syntax.parse(code.source, language).root_node
    except syntax.TooComplexError as error:
        return facts.finish(str(error))
    try:
        _extractor(registry.LANGUAGES[language]).extract(root, facts)
    except RecursionError:  # so extractors may recurse: only generated code nests this deep
        facts = Builder(code, outline)
        names.extract(root, facts)
    names.extract_skipped(root, facts)
    return facts.finish()


def _extractor(language: Language) -> ModuleType:
    return language.load("facts") or (query_walker if (language.path / "facts.scm").exists() else names)
