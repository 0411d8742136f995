"""Markdown, reStructuredText and AsciiDoc. They have sections, and no grammar."""

SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdx"),
    # Underlined headings are common in plain text.
    "rst": (".rst", ".txt"),
    "asciidoc": (".adoc", ".asciidoc"),
}
