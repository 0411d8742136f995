"""A read-only map whose values are decoded only when they are asked for."""

from collections.abc import Iterable, Iterator
from typing import Self

import msgspec

_encoder = msgspec.msgpack.Encoder()


class PackedMap(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Two flat objects, which take less memory than a dict and less time to load. A key must hold no white space."""

    index: str  # a line of "key start end" for each value
    data: bytes  # the values in MessagePack

    @classmethod
    def of(cls, values: Iterable[tuple[object, object]]) -> Self:
        index, data = [""], bytearray()
        for key, value in values:
            start = len(data)
            _encoder.encode_into(value, data, start)
            index.append(f"{key} {start} {len(data)}")
        return cls("\n".join([*index, ""]), bytes(data))

    def get(self, key: object) -> bytes:
        """The encoded value, or nothing."""
        if (line := self.index.find(f"\n{key} ")) < 0:
            return b""
        _, start, end = self.index[line : self.index.index("\n", line + 1)].split()
        return self.data[int(start) : int(end)]

    def items(self) -> list[tuple[str, bytes]]:
        """Each key with its encoded value, without a search for each."""
        words, data = self.index.split(), self.data
        places = zip(words[::3], map(int, words[1::3]), map(int, words[2::3]), strict=True)
        return [(key, data[start:end]) for key, start, end in places]

    def __iter__(self) -> Iterator[str]:
        return iter(self.index.split()[::3])
