"""The annotated samples in tests/languages/NAME/.

A sample is one source file, or a `.txtar` archive of a small workspace: a description, then each file after a line
`-- PATH --`. Every language has a sample `shop.SUFFIX` that defines `checkout`, which tests of the tools use too.

A comment that starts with `<-` holds marks, separated by semicolons. Such comments are removed when a sample is read.

    def KIND NAME +N   a definition starts on this line and ends N lines below (without +N, on this line).
                       A file that marks one definition marks them all
    target NAME        the uses of this file's definition NAME are marked, in all files of the sample
    KIND NAME          a sure use of that target: `call Cart.save`
    uncertain NAME     an uncertain use of it
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from harness.session import Hit

FOLDER = Path(__file__).parents[1] / "languages"

_HEADER = re.compile(r"^-- (\S+) --\n", re.MULTILINE)
_MARKS = re.compile(r" *(?://|#|--) <- (.*)$")
_DEFINITION = re.compile(r"(\w+) (.+?)(?: \+(\d+))?")


@dataclass
class Sample:
    language: str
    name: str
    files: dict[str, bytes] = field(default_factory=dict)
    definitions: list[Hit] = field(default_factory=list)
    targets: dict[str, str] = field(default_factory=dict)  # the path of each
    uses: dict[str, dict[tuple[str, int], str]] = field(default_factory=dict)  # by target, the kind at each place

    def __str__(self):
        return f"{self.language}/{self.name}"

    def add_file(self, path, text):
        lines = text.split("\n")
        for number, line in enumerate(lines, 1):
            if found := _MARKS.search(line):
                lines[number - 1] = line[: found.start()]
                for mark in found[1].split("; "):
                    self._add_mark(path, number, mark)
        self.files[path] = "\n".join(lines).encode()

    def _add_mark(self, path, line, mark):
        word, rest = mark.split(" ", 1)
        if word == "def":
            kind, name, more_lines = _DEFINITION.fullmatch(rest).groups()
            self.definitions.append(Hit(path, line, line + int(more_lines or 0), kind, name))
        elif word == "target":
            self.targets[rest] = path
            self.uses.setdefault(rest, {})
        else:
            self.uses.setdefault(rest, {})[path, line] = word


def read_sample(path):
    sample, text = Sample(path.parent.name, path.name), path.read_text("utf-8")
    if path.suffix == ".txtar":
        _description, *parts = _HEADER.split(text)
        for name, content in zip(parts[::2], parts[1::2], strict=True):
            sample.add_file(name, content)
    else:
        sample.add_file(path.name, text)
    return sample


SAMPLES = [read_sample(path) for path in sorted(FOLDER.glob("[a-z]*/*")) if path.is_file()]
# The content of each language's `shop.SUFFIX`, by that name.
SHOPS = {it.name: it.files[it.name] for it in SAMPLES if it.name.lower().startswith("shop.")}
