"""A worker for the patterns that need Python's own engine. That can take for ever, so it runs where it can be ended."""

import re
import warnings

from warmdex import workers


def matches(regex: str, ignore_case: bool, texts: list[bytes]) -> list[list[int]]:
    """Returns, for each text, the offset of the first match in each line that has one."""
    search = re.compile(regex, re.IGNORECASE if ignore_case else 0).search
    found: list[list[int]] = []
    for text in texts:
        found.append([])
        offset = 0
        for line in text.removesuffix(b"\n").split(b"\n") if text else ():
            if match := search(decoded := line.decode()):
                found[-1].append(offset + len(decoded[: match.start()].encode()))
            offset += len(line) + 1
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    workers.serve(lambda request: matches(*request), tuple[str, bool, list[bytes]], niceness=5)
