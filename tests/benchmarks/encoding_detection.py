"""Measures how often a source file in an undeclared legacy encoding is read as it was written.

Each file is the first 8, 40 or 400 lines of one of Django's modules, with some of Django's translated messages put in
as comments and strings. One more message is then written into each file, to count the edits that are refused and those
that store wrong bytes.
"""

import argparse
import gettext
import random
import time
from collections import Counter
from pathlib import Path

import django

from warmdex.editing.text_file import Splice, TextFile
from warmdex.errors import WarmdexError
from warmdex.text import encoding

DJANGO = Path(django.__file__).parent
SIGNS = "signs"
ROWS = [
    ("cp932", ["ja"]),
    ("gbk", ["zh_Hans"]),
    ("euc_kr", ["ko"]),
    ("cp1251", ["ru", "uk", "bg"]),
    ("cp1252", ["fr", "de", "es", "pt", "it", "sv", "da"]),
    ("cp1252", [SIGNS]),
    ("cp950", ["zh_Hant"]),
    ("euc_jp", ["ja"]),
]
ENGLISH_WITH_SIGNS = [
    *("Copyright © 2004 Acme", "Acme®", "Acme™ — fast", "§ 3", "• item", "wait…", "don’t", "“quoted” text", "a – b"),
    *("20 °C", "5 µs", "x ± 1", "m²", "3 × 4", "½ inch", "price in €", "£5", "a\xa0b"),
    *("José García", "Jörg Müller", "Björn", "François", "café", "naïve"),
]
STRING_COUNTS = (1, 3, 10)


def messages(language, codec):
    if language == SIGNS:
        return ENGLISH_WITH_SIGNS
    found = set()
    for path in DJANGO.glob(f"**/locale/{language}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            found.update(gettext.GNUTranslations(file)._catalog.values())
    native = (text for text in found if not text.isascii() and "\n" not in text and len(text) < 120)
    return sorted(text for text in native if text.encode(codec, "replace").decode(codec) == text)


def source_file(rng, modules, strings):
    lines = rng.choice(modules)[: rng.choice([8, 40, 400])]
    for text in strings:
        lines.insert(rng.randrange(len(lines)), rng.choice(["    # {}", '    label = "{}"']).format(text))
    return "\n".join(lines)


def edit_outcome(data, codec, message):
    line = f"# {message}\n"
    try:
        written = TextFile(data).apply([Splice(0, 0, line)])
    except WarmdexError:
        return "refused"
    return "right" if written == line.encode(codec) + data else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500, help="for each cell of the table")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, edit_rng = random.Random(options.seed), random.Random(options.seed)
    sources = (path.read_text("utf-8") for path in sorted(DJANGO.glob("**/*.py")))
    modules = [text.split("\n") for text in sources if text.isascii() and text.count("\n") > 40]
    mistakes, seconds = Counter(), 0.0
    print("| Encoding | Text |", " | ".join(f"{count} strings" for count in STRING_COUNTS), "| Refused | Wrong |")
    for codec, languages in ROWS:
        texts, shares = [messages(language, codec) for language in languages], []
        edits = Counter()
        for count in STRING_COUNTS:
            right = 0
            for _ in range(options.files):
                native = rng.choice(texts)
                text = source_file(rng, modules, rng.sample(native, count))
                data, started = text.encode(codec), time.perf_counter()
                decoded = encoding.decode(data)
                seconds += time.perf_counter() - started
                edits[count, edit_outcome(data, codec, edit_rng.choice(native))] += 1
                if decoded.text == text:
                    right += 1
                else:
                    mistakes[f"{codec} as {decoded.encoding}"] += 1
            shares.append(f"{right / options.files:.1%}")
        shares.append(", ".join(f"{edits[count, 'refused'] / options.files:.0%}" for count in STRING_COUNTS))
        shares.append(str(sum(edits[count, "wrong"] for count in STRING_COUNTS)))
        print(f"| {codec} | {', '.join(languages)} |", " | ".join(shares), "|")
    print(f"{1000 * seconds / (len(ROWS) * len(STRING_COUNTS) * options.files):.2f} ms a file")
    print("Mistakes:", ", ".join(f"{count} {mistake}" for mistake, count in mistakes.most_common()))


if __name__ == "__main__":
    main()
