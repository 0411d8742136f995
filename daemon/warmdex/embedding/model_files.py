"""Finds a local model's files, in a folder or the Hugging Face cache, and reads how it wants to be used."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from warmdex.text import encoding

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"
_POOLING_MODES = {"pooling_mode_cls_token": "cls", "pooling_mode_lasttoken": "last", "pooling_mode_max_tokens": "max"}


class ModelFiles(NamedTuple):
    network: str
    tokenizer: str

    def pooling(self) -> str:
        """Empty where the model does not ask for anything but the mean."""
        declared = self._beside(_POOLING)
        return next((mode for key, mode in _POOLING_MODES.items() if declared.get(key)), "")

    def prefix(self, *names: str) -> str:
        prompts = self._beside(_PROMPTS).get("prompts") or {}
        return str(next((prompts[name] for name in names if prompts.get(name)), ""))

    def _beside(self, name: str) -> dict[str, Any]:
        with suppress(FileNotFoundError), open(os.path.join(os.path.dirname(self.tokenizer), name), "rb") as file:
            return dict(json.loads(encoding.readable(file.read())))
        return {}


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~"))


def find(model: str) -> ModelFiles | None:
    """None if the model is not on this machine yet."""
    if is_folder(model):
        folder = os.path.expanduser(model)
        for name in _NETWORKS:
            if os.path.isfile(f"{folder}/{name}"):
                return ModelFiles(f"{folder}/{name}", f"{folder}/{_TOKENIZER}")
        raise FileNotFoundError(f"the folder holds none of {', '.join(_NETWORKS)}")
    return _in_cache(model)


def _in_cache(model: str) -> ModelFiles | None:
    """By the cache's documented layout: the library's look-up would import its HTTP client, at each start."""
    from huggingface_hub.constants import HF_HUB_CACHE

    cache = Path(HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    try:
        revision = (cache / "refs/main").read_text()
    except OSError:
        return None
    snapshot = cache / "snapshots" / revision
    # The first choice, unless it is known to be missing from the hub.
    network = next((name for name in _NETWORKS if not (cache / ".no_exist" / revision / name).exists()), _NETWORKS[0])
    files = ModelFiles(str(snapshot / network), str(snapshot / _TOKENIZER))
    return files if all(map(os.path.isfile, files)) else None


def download(model: str) -> ModelFiles:
    """The network comes last, so that `find` never takes half a download for a whole one."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, RemoteEntryNotFoundError

    tokenizer = hf_hub_download(model, _TOKENIZER)
    for name in (_POOLING, _PROMPTS):
        with suppress(EntryNotFoundError):
            hf_hub_download(model, name)
    for name in _NETWORKS:
        with suppress(EntryNotFoundError):
            hf_hub_download(model, f"{name}_data")  # where a large network keeps its weights
        with suppress(RemoteEntryNotFoundError):
            return ModelFiles(hf_hub_download(model, name), tokenizer)
    raise FileNotFoundError(f"it has none of {', '.join(_NETWORKS)}")
