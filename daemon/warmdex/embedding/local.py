"""A model on this machine, from the Hugging Face cache or a folder. Queries run in the daemon, passages in a worker."""

import hashlib
import os
from collections.abc import Callable, Sequence

import numpy as np

from warmdex.embedding.provider import EmbeddingError, Passage, Vectors
from warmdex.text.words import words
from warmdex.workers import WorkerLostError, WorkerPool

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_PASSAGE_TOKENS = 64
_QUERY_TOKENS = 128
_CHARACTERS_PER_TOKEN = 24  # generous, for indentation and punctuation
_PASSAGE_FORMAT = 1
_BATCH_DEADLINE_S = 500  # at the lowest priority, a busy machine may leave the worker almost no time


class LocalProvider:
    batch_size = 32

    def __init__(self, model: str, threads: int) -> None:
        self.label = model or DEFAULT_MODEL
        self._threads = threads
        self._encode: Callable[[str], Vectors] | None = None
        self._bulk: WorkerPool | None = None

    def prepare(self, *, download: bool) -> str | None:
        try:
            files = _download(self.label) if download else _find(self.label)
            if files is None:
                return None
            from warmdex.embedding.onnx import Encoder  # half a second that a daemon without vectors never pays

            self._encode = Encoder(*files, _QUERY_TOKENS).encode
            self._encode("")
        except Exception as error:  # the hub's and the runtime's errors share no base class
            reason = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
            raise EmbeddingError(
                f"the model {self.label} could not be loaded ({reason}). "
                "Check the network and `embedding.model`, then run `warmdex index`"
            ) from error
        self.close()
        self._bulk = WorkerPool("warmdex.embedding.onnx", *files, str(_PASSAGE_TOKENS), str(self._threads), size=1)
        return f"{self.label} {_version(files[0])} {_PASSAGE_TOKENS} {_PASSAGE_FORMAT}"

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors:
        assert self._bulk
        try:
            encoded = self._bulk.ask([_as_words(passage) for passage in passages], bytes, _BATCH_DEADLINE_S)
        except WorkerLostError as error:
            raise EmbeddingError(f"the embedding process {error}. Run `warmdex index` to try again") from error
        return np.frombuffer(encoded, np.float32).reshape(len(passages), -1)

    def embed_query(self, query: str) -> Vectors:
        assert self._encode
        return self._encode(_spaced(query, _QUERY_TOKENS))

    def trim(self) -> None:
        if self._bulk:
            self._bulk.trim()

    def close(self) -> None:
        if self._bulk:
            self._bulk.close()


def _as_words(passage: Passage) -> str:
    """A small model trained on prose understands words, not syntax."""
    path = " ".join(os.path.splitext(passage.path)[0].split("/")[-3:])
    return f"{' '.join(words(path))}: {' '.join(words(passage.name))}. {_spaced(passage.text, _PASSAGE_TOKENS)}"


def _spaced(text: str, tokens: int) -> str:
    return " ".join(words(text[: tokens * _CHARACTERS_PER_TOKEN])[:tokens])


def _find(model: str) -> tuple[str, str] | None:
    """The model's and the tokenizer's file, if they are on this machine."""
    if model.startswith(("/", "~")):
        folder = os.path.expanduser(model)
        for name in _MODEL_FILES:
            if os.path.isfile(f"{folder}/{name}"):
                return f"{folder}/{name}", f"{folder}/{_TOKENIZER_FILE}"
        raise FileNotFoundError(f"{folder} holds none of {', '.join(_MODEL_FILES)}")
    from huggingface_hub import try_to_load_from_cache

    if isinstance(tokenizer := try_to_load_from_cache(model, _TOKENIZER_FILE), str):
        for name in _MODEL_FILES:
            found = try_to_load_from_cache(model, name)
            if isinstance(found, str):
                return found, tokenizer
            if found is None:  # not known to be missing from the hub, so still the first choice
                break
    return None


def _download(model: str) -> tuple[str, str]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    tokenizer = hf_hub_download(model, _TOKENIZER_FILE)
    for name in _MODEL_FILES:
        try:
            return hf_hub_download(model, name), tokenizer
        except RemoteEntryNotFoundError:
            continue
    raise FileNotFoundError(f"it has none of {', '.join(_MODEL_FILES)}")


def _version(model_file: str) -> str:
    with open(model_file, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
