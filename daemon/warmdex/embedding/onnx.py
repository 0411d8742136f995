"""Runs an ONNX sentence encoder. As a program, it is the worker that embeds in bulk at the lowest priority."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import tokenizers

from warmdex import workers
from warmdex.embedding.provider import Vectors, normalised


class Encoder:
    def __init__(self, model_file: str, tokenizer_file: str, max_tokens: int) -> None:
        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]

    def encode(self, text: str) -> Vectors:
        """One text at a time: a quantised model scales by the batch, so a batch would make vectors depend on it."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return normalised(output.mean(axis=0) if output.ndim == 2 else output)


def _serve(model_file: str, tokenizer_file: str, max_tokens: str, threads: str) -> None:
    encoder = Encoder(model_file, tokenizer_file, int(max_tokens))
    pool = ThreadPoolExecutor(int(threads))
    workers.serve(lambda texts: np.stack(list(pool.map(encoder.encode, texts))).tobytes(), list[str], niceness=19)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
