"""Guesses the encoding of a file that is not Unicode and declares none."""

import math
import re
from functools import lru_cache

# A tie goes to the earlier candidate. Any bytes are valid Latin-1, so one always fits. cp949, cp1250 and KOI8-R are
# left out: they are too often detected for files in the other encodings (see docs/benchmarks.md).
_CANDIDATES = {
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
    "cp932": "Shift-JIS",
    "gbk": "GBK",
    "euc_kr": "EUC-KR",
    "cp950": "Big5",
    "euc_jp": "EUC-JP",
    "latin_1": "ISO 8859-1",
}
_CONTEXT_BYTES = 8
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff](?:[\0-\x7f]{0,%d}+[\x80-\xff]++)*+" % _CONTEXT_BYTES)
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_SAMPLE_WORDS = 10
_SAMPLE_NON_ASCII = 4

_NON_ASCII_TEXT = re.compile(r"[^\0-\x7f]+")
_ASCII_LETTER = re.compile(r"[A-Za-z]")
_SIGNS_BEFORE_LETTERS = re.compile(rb"(?:[\xa0-\xff][A-Za-z])+")
_ACCENTED_LETTERS = re.compile(rb"[\xc0-\xff].{1,2}")

# Another candidate is about as likely as the first if its noise is higher by at most (_THIN_BYTES / n) ** 2, where n is
# the number of non-ASCII bytes. The margin is capped for cp1252, which is far more common than the others.
_THIN_BYTES = 9
_MAX_WESTERN_MARGIN = 0.1
_COHERENCE_MARGIN = 0.02  # as in charset-normalizer's own ranking

_DOUBLE_BYTE = ("cp932", "gbk", "euc_kr", "cp950", "euc_jp")
_MAX_CHANCE_UTF8_BYTES = 32


def full_name(codec: str) -> str:
    """Returns the codec with the name that people know it by: `cp932 (Shift-JIS)`."""
    return f"{codec} ({_CANDIDATES[codec]})"


@lru_cache(maxsize=2)  # an edit decodes the old and the new bytes several times
def guess(data: bytes) -> tuple[str, tuple[str, ...]]:
    """Returns the candidate that charset-normalizer ranks first, and those that are about as likely."""
    from charset_normalizer import from_bytes  # slow to import, and most repositories never need it

    matches = from_bytes(
        _sample(data),
        cp_isolation=list(_CANDIDATES),
        threshold=math.inf,  # rank them all, and reject none for its noise
        language_threshold=0.5,  # below this, the code's own English words count as evidence for cp1252
        preemptive_behaviour=False,  # `charset=` in a string says nothing about the file
    )
    fitting = {name: match for match in matches for name in match.could_be_from_charset}
    names = [name for name in _CANDIDATES if name in fitting]
    if "cp1252" in names:
        names = [name for name in names if name == "cp1252" or (name != "latin_1" and _has_own_word(data, name))]
    best = min(names, key=fitting.__getitem__)
    margin = (_THIN_BYTES / max(_count_non_ascii(data), 1)) ** 2
    if best == "cp1252":
        margin = min(margin, _MAX_WESTERN_MARGIN)
    max_noise, min_coherence = fitting[best].chaos + margin, fitting[best].coherence - _COHERENCE_MARGIN
    close = (name for name in names if fitting[name].chaos <= max_noise and fitting[name].coherence >= min_coherence)
    return best, tuple(name for name in close if name not in (best, "latin_1"))


def alternatives_to_utf8(data: bytes) -> tuple[str, ...]:
    """Returns what else UTF-8 with stray bytes may be: a few East Asian characters can look like that by chance."""
    if _count_non_ascii(data) > _MAX_CHANCE_UTF8_BYTES:
        return ()
    return tuple(name for name in _DOUBLE_BYTE if "\ufffd" not in data.decode(name, "replace"))


def _has_own_word(data: bytes, codec: str) -> bool:
    """Whether a codec finds text that is more than a Western sign or the accented part of a Western word.

    charset-normalizer counts many accents as noise, and would rather read `Määrä` with Cyrillic letters in it.
    """
    text = data.decode(codec, "replace")
    for run in _NON_ASCII_TEXT.finditer(text):
        raw = run[0].encode(codec, "replace")
        if len(raw) == 1 or _SIGNS_BEFORE_LETTERS.fullmatch(raw) or raw.decode("cp1252", "replace") == run[0]:
            continue
        is_in_word = _ASCII_LETTER.search(text, max(run.start() - 1, 0), run.end() + 1)
        if not (is_in_word and _ACCENTED_LETTERS.fullmatch(raw)):
            return True
    return False


def _sample(data: bytes) -> bytes:
    """Returns every non-ASCII run with a little of its line, since the code around it would drown the evidence.

    charset-normalizer expects prose. The padding and a word after each excerpt keep a lone `€` or `à` from counting as
    noise. It skips most checks on fewer than four characters, so a short sample is repeated. It is repeated no further
    than needed beyond ten words, where a word as full of accents as `Créé` starts to count against the encoding.
    """
    sample = b"".join(
        line[max(run.start() - _CONTEXT_BYTES, 0) : run.end() + _CONTEXT_BYTES].ljust(2 * _CONTEXT_BYTES) + b" and "
        for line in data.splitlines()
        if not line.isascii()
        for run in _NON_ASCII_RUN.finditer(line)
    )
    _, words = _WORD.subn(b"", sample, count=_SAMPLE_WORDS)
    return (sample + b"\n") * max(_SAMPLE_WORDS // max(words, 1), _SAMPLE_NON_ASCII // max(_count_non_ascii(sample), 1))


def _count_non_ascii(data: bytes) -> int:
    return len(data) - len(data.decode("ascii", "ignore"))
