"""Runs the annotated samples of every language. `harness.samples` explains their marks."""

from random import Random

import pytest

from harness.facts import facts_of
from harness.marks import listed
from harness.samples import SAMPLES, SHOPS
from warmdex.languages.registry import LANGUAGES, is_resolved, language_of
from warmdex.parsing.definitions import find_definitions


def _rows(uses):
    return {f"{path}:{line} {kind} {name}" for name in uses for (path, line), kind in uses[name].items()}


def test_every_language_has_samples():
    """Marks cannot stand in a notebook's JSON, so `test_notebooks` serves for that."""
    languages = set(LANGUAGES) - {"notebook"}
    assert {sample.language for sample in SAMPLES if sample.definitions} == languages
    assert {sample.language for sample in SAMPLES if sample.uses} >= set(filter(is_resolved, languages))
    assert set(map(language_of, SHOPS)) == languages


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_the_daemon_finds_what_is_marked(session, tree, sample):
    assert sample.definitions or sample.uses
    tree.write(sample.files)
    for definition in sample.definitions:
        assert definition in session.symbol(definition.name).hits
    found = {
        name: listed(session.call("find_references", symbol=name, file_path=path, max_results=500))
        for name, path in sample.targets.items()
    }
    unmarked, missed = _rows(found) - _rows(sample.uses), _rows(sample.uses) - _rows(found)
    assert not unmarked | missed, f"Listed but not marked: {sorted(unmarked)}\nMarked but not listed: {sorted(missed)}"


@pytest.mark.parametrize("sample", [it for it in SAMPLES if it.definitions], ids=str)
def test_nothing_else_is_defined(sample):
    for path in {definition.path for definition in sample.definitions}:
        outline = find_definitions(sample.files[path], language_of(path))
        found = [(path, it.start_line, it.end_line, it.kind, it.qualified_name) for it in outline]
        assert found == [definition for definition in sample.definitions if definition.path == path]


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_each_span_holds_its_name(sample):
    """A span is empty where the name is only implied, as in `super()`."""
    for path, source in sample.files.items():
        facts = facts_of(language_of(path), source)
        for name in facts.uses:
            for use in facts.uses_of(name):
                assert source[use.span.start : use.span.end].decode() in (name, ""), (path, use)
                assert use.line == source.count(b"\n", 0, use.start) + 1, (path, use)
                assert use.length or use.kind in ("call", "import", "other"), (path, use)
        for symbol in facts.definitions:
            assert symbol.name.endswith(source[symbol.span.start : symbol.span.end].decode()), (path, symbol)


@pytest.mark.parametrize("sample", [it for it in SAMPLES if it.uses], ids=str)
def test_code_with_a_piece_cut_out_has_facts(sample):
    random = Random(str(sample))
    for path, source in sample.files.items():
        for _ in range(5):
            start = random.randrange(len(source))
            facts = facts_of(language_of(path), source[:start] + source[start + random.randint(1, 40) :])
            assert facts.unparsed in ("", "a `<%` in it is never closed")
