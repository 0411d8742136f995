"""A small file that spares the next daemon some work, and that may be lost at any time."""

import logging
import os
from contextlib import suppress

from xxhash import xxh3_64_digest, xxh3_64_hexdigest

_CHECKSUM_BYTES = 8

log = logging.getLogger(__name__)


class CacheFile:
    """Holds one value of some kind for one subject, such as a path.

    The checksum covers the value and the key, which names all else that the value depends on. So a file that is
    damaged, half written or outdated reads as missing.
    """

    def __init__(self, folder: str, kind: str, subject: str) -> None:
        self._path = os.path.join(folder, f"{kind}-{xxh3_64_hexdigest(os.fsencode(subject))}.cache")

    def read(self, key: bytes) -> bytes | None:
        with suppress(OSError), open(self._path, "rb") as file:
            checksum, value = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == xxh3_64_digest(key + value):
                return value
        return None

    def write(self, key: bytes, value: bytes) -> None:
        try:
            with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(xxh3_64_digest(key + value) + value)
        except OSError as error:
            log.warning("Some work will be repeated after a restart: %s", error)

    def remove(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)
