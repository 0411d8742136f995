"""A model on this machine, from the Hugging Face cache or a folder. Queries run in the daemon, passages in a worker."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from warmdex import stamps
from warmdex.cache_file import CacheFile
from warmdex.config.schema import EmbeddingSettings
from warmdex.embedding import model_files, priority
from warmdex.embedding.model_files import ModelFiles
from warmdex.embedding.provider import EmbeddingError, ModelChangedError, Passage, Vectors
from warmdex.errors import WarmdexError, gist, shortage
from warmdex.text.words import words
from warmdex.workers import WorkerLostError, WorkerPool
from warmdex_shim import paths

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_BATCH_SIZE = 32
PASSAGE_TOKENS = 64
_QUERY_TOKENS = 128
_CHARACTERS_PER_TOKEN = 24  # generous, for indentation and punctuation
_PASSAGE_FORMAT = 1
_LINGER_AFTER_BULK_S = 0.5
_BATCH_DEADLINE_S = 500  # at the lowest priority, a busy machine may leave the worker almost no time


class LocalProvider:
    patience_seconds = 10.0

    def __init__(self, settings: EmbeddingSettings) -> None:
        self.label = settings.model or DEFAULT_MODEL
        self.batch_size = settings.batch_size or _BATCH_SIZE
        self._settings = settings
        self._passage_tokens = settings.max_tokens or PASSAGE_TOKENS
        self._query_prefix = self._passage_prefix = self._onnx_file = ""
        self._onnx_stamp: tuple[int, int] | None = None
        self._encode: Callable[[str], Vectors] | None = None
        self._worker: WorkerPool | None = None
        self._passages_sent = 0

    def prepare(self, *, download: bool) -> str | None:
        try:
            files = model_files.download(self.label) if download else model_files.find(self.label)
            return self._load(files) if files else None
        except Exception as error:  # the hub's and the runtime's errors share no base class
            if shortage(error):  # neither the network nor the setting is to blame, and a retry soon may work
                raise
            raise EmbeddingError(
                f"the model {self.label} could not be loaded ({gist(error)}). "
                "Check the network and `embedding.model`, then run `warmdex index`"
            ) from error

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors:
        assert self._worker
        # A worker reloads the model file each time it starts, so the file must not have changed.
        if _stamp(self._onnx_file) != self._onnx_stamp:
            raise ModelChangedError(self.label)
        texts = [self._passage_prefix + as_words(passage, self._passage_tokens) for passage in passages]
        self._passages_sent += len(texts)
        try:
            encoded = self._worker.ask(texts, bytes, _BATCH_DEADLINE_S)
        except WorkerLostError as error:
            raise EmbeddingError(f"the embedding process {error}. Run `warmdex index` to try again") from error
        except WarmdexError as error:  # the pool was closed because another model replaced this one
            raise ModelChangedError(self.label) from error
        return np.frombuffer(encoded, np.float32).reshape(len(passages), -1)

    def embed_query(self, query: str) -> Vectors:
        assert self._encode
        try:
            return self._encode(self._query_prefix + _first_words(query, _QUERY_TOKENS))
        except Exception as error:  # the runtime's errors share no base class
            raise EmbeddingError(f"the model {self.label} failed on a query ({type(error).__name__})") from error

    def trim(self) -> None:
        """Stop an idle worker.

        One that has lowered its priority would be too slow for the next edit, so it is stopped almost at once.
        """
        has_yielded = self._passages_sent >= priority.PASSAGES_BEFORE_YIELDING
        if self._worker and not (self._worker.trim(_LINGER_AFTER_BULK_S) if has_yielded else self._worker.trim()):
            self._passages_sent = 0

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _load(self, files: ModelFiles) -> str:
        from warmdex.embedding.onnx import Encoder  # imported late: it takes half a second

        settings, tokens = self._settings, self._passage_tokens
        pooling = settings.pooling or files.pooling()
        query, passage = settings.query_prefix, settings.passage_prefix
        self._query_prefix = files.prefix("query") if query is None else query
        self._passage_prefix = files.prefix("document", "passage") if passage is None else passage
        self._onnx_file, self._onnx_stamp = files.onnx_file, _stamp(files.onnx_file)
        self._encode = Encoder(*files, pooling, _QUERY_TOKENS).encode
        self._encode("warmdex")
        self.close()
        self._worker = WorkerPool("warmdex.embedding.onnx", *files, pooling, str(tokens), str(settings.threads), size=1)
        usage = f" {pooling} {self._passage_prefix!r}" if pooling or self._passage_prefix else ""
        return f"{self.label} {_version(files.onnx_file)} {tokens} {_PASSAGE_FORMAT}{usage}"


def as_words(passage: Passage, tokens: int) -> str:
    """Rewrite a passage as plain words, which a small model trained on prose understands better than syntax."""
    path = " ".join(os.path.splitext(passage.path)[0].split("/")[-3:])
    return f"{' '.join(words(path))}: {' '.join(words(passage.name))}. {_first_words(passage.text, tokens)}"


def _first_words(text: str, tokens: int) -> str:
    return " ".join(words(text[: tokens * _CHARACTERS_PER_TOKEN])[:tokens])


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_size, status.st_mtime_ns
    return None


def _version(model_file: str) -> str:
    """Returns the start of the file's SHA-256. It is cached by the file's stamp, since a first search waits for it."""
    cache, stamp = CacheFile(paths.store_folder(), "model", model_file), stamps.of_path(model_file)
    if stamp != stamps.UNSURE and (cached := cache.read(b"%d" % stamp)):
        return cached.decode()
    with open(model_file, "rb") as file:
        version = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    cache.write(b"%d" % stamp, version.encode())
    return version
