"""Finds a local model's files, in a folder or the Hugging Face cache, and reads its pooling mode and prompts."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from warmdex.text import encoding

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"
_POOLING_MODES = {"pooling_mode_cls_token": "cls", "pooling_mode_lasttoken": "last", "pooling_mode_max_tokens": "max"}


class ModelFiles(NamedTuple):
    onnx_file: str
    tokenizer: str

    def pooling(self) -> str:
        """Return the pooling mode that the model declares, or "" for the default, the mean."""
        declared = self._read_json(_POOLING)
        return next((mode for key, mode in _POOLING_MODES.items() if declared.get(key)), "")

    def prefix(self, *names: str) -> str:
        prompts = self._read_json(_PROMPTS).get("prompts") or {}
        return str(next((prompts[name] for name in names if prompts.get(name)), ""))

    def _read_json(self, name: str) -> dict[str, Any]:
        with suppress(FileNotFoundError), open(os.path.join(os.path.dirname(self.tokenizer), name), "rb") as file:
            return dict(json.loads(encoding.readable(file.read())))
        return {}


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~"))


def find(model: str) -> ModelFiles | None:
    """Return the model's files, or None if it has not been downloaded yet."""
    if is_folder(model):
        folder = os.path.expanduser(model)
        for name in _ONNX_FILES:
            if os.path.isfile(f"{folder}/{name}"):
                return ModelFiles(f"{folder}/{name}", f"{folder}/{_TOKENIZER}")
        raise FileNotFoundError(f"the folder holds none of {', '.join(_ONNX_FILES)}")
    return _in_cache(model)


def _in_cache(model: str) -> ModelFiles | None:
    """Look a model up by the cache's documented layout. The library's look-up would import its HTTP client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    cache = Path(HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    try:
        revision = (cache / "refs/main").read_text()
    except OSError:
        return None
    snapshot = cache / "snapshots" / revision
    # Take the first candidate that is not known to be missing from the hub.
    onnx_file = next(
        (name for name in _ONNX_FILES if not (cache / ".no_exist" / revision / name).exists()), _ONNX_FILES[0]
    )
    files = ModelFiles(str(snapshot / onnx_file), str(snapshot / _TOKENIZER))
    return files if all(map(os.path.isfile, files)) else None


def download(model: str) -> ModelFiles:
    """Download a model. The ONNX file comes last, so that `find` never accepts a partial download."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, RemoteEntryNotFoundError

    tokenizer = hf_hub_download(model, _TOKENIZER)
    for name in (_POOLING, _PROMPTS):
        with suppress(EntryNotFoundError):
            hf_hub_download(model, name)
    for name in _ONNX_FILES:
        with suppress(EntryNotFoundError):
            hf_hub_download(model, f"{name}_data")  # a large model keeps its weights here
        with suppress(RemoteEntryNotFoundError):
            return ModelFiles(hf_hub_download(model, name), tokenizer)
    raise FileNotFoundError(f"it has none of {', '.join(_ONNX_FILES)}")
