"""The parser worker: from bytes to `Content`."""

import gc
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from xxhash import xxh3_64_digest, xxh32_intdigest

from warmdex import workers
from warmdex.languages import registry, syntax, views
from warmdex.languages.prose import headings
from warmdex.model.outline import Definition
from warmdex.parsing import chunks, definitions, facts, shapes
from warmdex.parsing.content import CHUNK, KINDS, NO_KIND, Content, encode_outline, prominence
from warmdex.parsing.generated import is_generated
from warmdex.parsing.pool import FactsRequest, ShapesRequest, Source
from warmdex.text import encoding, messages, routes, terms, trigrams
from warmdex.text.terms import COUNT_BITS, Field

_GC_THRESHOLD = 20_000  # with the default, collections take a tenth of the time to extract facts
_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


def extract(source: Source) -> Content:
    text = encoding.readable(source.data)
    if view := views.view_of(source.language, text):
        text = view.text
    outline, unparsed = [], source.unparsed
    if not unparsed:
        try:
            outline = _outline(text.encode(), source.language)
        except syntax.UnparsableError as error:
            unparsed = str(error)
    lines = encoding.split_lines(text)
    pieces = chunks.cut(lines, [it for it in outline if not it.is_implicit], view.parts if view else None)
    is_code = source.language in registry.LANGUAGES
    owners = [outline[chunk.definition] if chunk.definition >= 0 else None for chunk in pieces]
    # With its definition's full name, a method is found by its class, and a long function's tail by its name.
    texts = [
        "\n".join([definition.qualified_name if definition else "", *lines[chunk.start - 1 : chunk.end]])
        for chunk, definition in zip(pieces, owners, strict=True)
    ]
    of_bodies, lengths = terms.postings_of(_with_joined_names(texts, source.language))
    lengths_before = [0, *accumulate(map(len, lines))]
    records, postings = bytearray(), array("Q", of_bodies.tobytes())
    for row, (chunk, definition, titled) in enumerate(zip(pieces, owners, texts, strict=True)):
        name_terms = terms.of_text(definition.name) if definition else ()
        position = row << COUNT_BITS
        postings.extend([term ^ Field.NAME | position | 1 for term in name_terms])
        if is_code:
            postings.extend([term | position | size for term, size in messages.of_code(titled).items()])
            postings.extend([term | position | 1 for term in routes.of_code(titled)])
        records += CHUNK.pack(
            int.from_bytes(xxh3_64_digest(titled.encode()), signed=True),
            xxh32_intdigest(definition.qualified_name.encode()) if definition else 0,
            lengths_before[chunk.start - 1] + chunk.start - 1,  # with their line feeds
            *chunk,
            min(lengths[row], 0xFFFF),
            min(len(name_terms), 0xFF),
            _KIND_CODES[definition.kind] if definition else NO_KIND,
            definition is not None and chunk.start <= definition.name_line <= chunk.end,
        )
    postings.extend(_symbol_postings(outline, pieces))
    return Content(
        chunks=bytes(records),
        postings=postings.tobytes(),
        outline=encode_outline(outline),
        trigrams=trigrams.signature(text),
        unparsed=unparsed,
        is_generated=is_generated(text),
    )


def _outline(text: bytes, language: str) -> list[Definition]:
    language = registry.refine(language, text)
    if language in registry.LANGUAGES:
        if scanner := registry.LANGUAGES[language].load("scanner"):
            return list(scanner.definitions(text))
        parsed = definitions.parse_definitions(text, language)
        return parsed.outline + parsed.implicit
    return headings.find_sections(text, language) if language else []


def _with_joined_names(texts: list[str], language: str) -> list[str]:
    """Adds `mybutton` for `my-button`, so that the file is found by the name that it uses."""
    pattern = registry.LANGUAGES[language].hyphenated_names if language in registry.LANGUAGES else None
    if pattern is None:
        return texts
    return [" ".join([text, *(name.replace("-", "") for name in pattern.findall(text))]) for text in texts]


def _symbol_postings(outline: Sequence[Definition], pieces: Sequence[chunks.Chunk]) -> list[int]:
    starts = [chunk.start for chunk in pieces]
    counts: dict[int, int] = {}
    for definition in outline:
        if definition.kind != "section" and pieces:
            position = max(bisect_right(starts, definition.name_line) - 1, 0) << COUNT_BITS
            if definition.is_minor:
                counts[terms.minor_symbol(definition.name) | position] = 1
                continue
            named = terms.symbol(definition.name) | position
            counts[named] = max(counts.get(named, 0), prominence(definition.kind))
            if definition.container:
                counts[terms.symbol(f"{definition.container.rpartition('.')[2]}.{definition.name}") | position] = 3
            counts[terms.prefix(definition.name) | position] = 1
    return [posting | count for posting, count in counts.items()]


def _answer(request: list[Source] | FactsRequest | ShapesRequest) -> list[Content] | list[bytes]:
    if isinstance(request, ShapesRequest):
        return shapes.answer(request)
    return facts.answer(request) if isinstance(request, FactsRequest) else [extract(source) for source in request]


if __name__ == "__main__":
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)
    workers.serve(_answer, list[Source] | FactsRequest | ShapesRequest, niceness=5)  # type: ignore[arg-type]
