"""Runs the annotated samples of every language. `harness.samples` explains their marks."""

import pytest

from harness.marks import listed
from harness.samples import SAMPLES, SHOPS
from warmdex.languages.registry import LANGUAGES, language_of
from warmdex.parsing.definitions import find_definitions


def test_every_language_has_samples():
    assert {sample.language for sample in SAMPLES if sample.definitions} == set(LANGUAGES)
    assert set(map(language_of, SHOPS)) == set(LANGUAGES)


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_the_daemon_finds_what_is_marked(session, tree, sample):
    assert sample.definitions or sample.uses
    tree.write(sample.files)
    for definition in sample.definitions:
        assert definition in session.symbol(definition.name).hits
    for name, uses in sample.uses.items():
        answer = session.call("find_references", symbol=name, file_path=sample.targets[name], max_results=500)
        assert listed(answer) == uses, answer


@pytest.mark.parametrize("sample", [it for it in SAMPLES if it.definitions], ids=str)
def test_nothing_else_is_defined(sample):
    for path in {definition.path for definition in sample.definitions}:
        outline = find_definitions(sample.files[path], language_of(path))
        found = [(path, it.start_line, it.end_line, it.kind, it.qualified_name) for it in outline]
        assert found == [definition for definition in sample.definitions if definition.path == path]
