import pytest

from warmdex.languages.prose.headings import find_sections


def sections(text, language):
    """Each section as its title, first line, last line and parent's index."""
    found = find_sections(text.encode(), language)
    return [(section.name, section.start_line, section.end_line, section.parent) for section in found]


def test_markdown_nests_by_level():
    text = "# Shop\n\n### C#\ntext\n\n## Cart ##\n\nOther\npart\n=====\n\nMore\n---\nend\n\n"
    assert sections(text, "markdown") == [
        ("Shop", 1, 6, -1),
        ("C#", 3, 4, 0),
        ("Cart", 6, 6, 0),
        ("Other part", 8, 14, -1),
        ("More", 12, 14, 3),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Shop\n# comment\n---\n",
        "+++\n# comment\n+++\n",
        "```sh\n# comment\n```\n",
        "````\n```\n# comment\n```\n````\n",
        "~~~\n```\n# comment\n~~~\n",
        "- ```\n  # comment\n  ```\n",
        "<!--\n# hidden\n-->\n",
        "    # indented\n",
        "#hashtag\n",
        "#\n",
        "text\n\n---\n",
        "- item\n---\n",
        "```inline```\n",
    ],
)
def test_markdown_look_alikes_are_passed_over(text):
    assert [name for name, *_ in sections(text + "\n# Real\n", "markdown")] == ["Real"]


def test_rst_levels_follow_first_use():
    text = "======\n Shop\n======\n\nCart\n====\n\nLines\n~~~~~\ntext\n\n----\n\nTax\n===\n"
    assert sections(text, "rst") == [("Shop", 1, 15, -1), ("Cart", 5, 12, 0), ("Lines", 8, 12, 1), ("Tax", 14, 15, 0)]


@pytest.mark.parametrize("text", ["Example\n::\n", "::\n\n  Code\n  ====\n", "one\ntwo\n---\n", "== ==\na  b\n== ==\n"])
def test_rst_look_alikes_are_passed_over(text):
    assert sections(text, "rst") == []


def test_asciidoc_skips_delimited_blocks():
    text = "= Shop\n\n== Cart\n----\n== code\n----\n\n=== Lines\n\n== Tax\n"
    assert sections(text, "asciidoc") == [
        ("Shop", 1, 10, -1),
        ("Cart", 3, 8, 0),
        ("Lines", 8, 8, 1),
        ("Tax", 10, 10, 0),
    ]


def test_span_counts_bytes_and_only_line_feeds():
    source = "é\u2028\f\n\n# Café\ntext\n\n".encode()
    [section] = find_sections(source, "markdown")
    assert source[section.start_byte : section.end_byte].decode() == "# Café\ntext"
    assert (section.kind, section.container, section.name_line) == ("section", "", 3)


@pytest.mark.parametrize("language", ["markdown", "rst", "asciidoc", ""])
def test_an_empty_file_has_no_sections(language):
    assert sections("", language) == []
