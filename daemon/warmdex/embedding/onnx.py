"""Runs an ONNX sentence encoder. As a program, it is the worker that embeds in bulk at the lowest priority."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import tokenizers

from warmdex import workers
from warmdex.embedding import priority
from warmdex.embedding.provider import Vectors, normalised

_POOLED_OUTPUT = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "last": lambda tokens: tokens[-1],
}


class Encoder:
    def __init__(self, model_file: str, tokenizer_file: str, pooling: str, max_tokens: int) -> None:
        """If `pooling` is empty, use the model's pooled output if it has one, otherwise the mean."""
        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])
        self._inputs = [model_input.name for model_input in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs and not pooling else outputs[0]
        self._pool = _POOLINGS[pooling or "mean"]

    def encode(self, text: str) -> Vectors:
        """Encode one text. Texts are not batched, because a quantised model's vectors would depend on the batch."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed["position_ids"] = np.arange(ids.size, dtype=np.int64)[None]
        output = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0][0]
        return normalised(self._pool(output) if output.ndim == 2 else output)


def _serve(model_file: str, tokenizer_file: str, pooling: str, max_tokens: str, threads: str) -> None:
    encoder = Encoder(model_file, tokenizer_file, pooling, int(max_tokens))
    pool = ThreadPoolExecutor(int(threads), initializer=priority.yield_to_daemon)
    done = 0

    def encode_all(texts: list[str]) -> bytes:
        nonlocal done
        if done >= priority.PASSAGES_BEFORE_YIELDING:
            priority.yield_to_other_sessions()
        done += len(texts)
        return np.stack(list(pool.map(encoder.encode, texts))).tobytes()

    workers.serve(encode_all, list[str], niceness=priority.NICENESS)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
