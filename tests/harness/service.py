"""An embedding service on loopback. It records its requests, and fails on demand."""

import json
import re
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np

_CONCEPTS = {"automobile": "car", "car": "car", "physician": "doctor", "doctor": "doctor"}
_PROBE = ["warmdex"]


class Request(NamedTuple):
    path: str
    key: str
    body: dict
    time: float

    @property
    def texts(self):
        return self.body["input"]

    @property
    def is_probe(self):
        return len(self.texts) == 1 and self.texts[0].split()[-1:] == _PROBE


class Service:
    """It knows a few synonyms. Each model has a space of its own, so mixed vectors find nothing by meaning."""

    def __init__(self):
        self.requests = []
        self.dimensions = 256
        self.serves = None  # a model's name, to ignore the one asked for
        self.intercept = lambda request: None  # may block, or return a status, a body and perhaps headers
        self._gate = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def texts(self):
        return [text for request in self.requests if not request.is_probe for text in request.texts]

    def has_seen(self, fragment):
        return any(fragment in text for text in self.texts)

    def hold(self, fragment=""):
        """Requests with this in their first text wait for `release`."""
        gate = self._gate = threading.Event()

        def wait(request):
            if fragment in request.texts[0]:
                gate.wait()

        self.intercept = wait

    def release(self):
        self.intercept = lambda request: None
        self._gate.set()

    def close(self):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        if failure := self.intercept(request):
            return failure
        model = self.serves or request.body.get("model", "")
        data = [{"index": index, "embedding": self._vector(model, text)} for index, text in enumerate(request.texts)]
        return 200, {"model": model, "data": data[::-1]}

    def _vector(self, model, text):
        meaning = next((_CONCEPTS[word] for word in re.findall("[a-z]+", text) if word in _CONCEPTS), text)
        return np.random.default_rng(zlib.crc32(f"{model} {meaning}".encode())).normal(size=self.dimensions).tolist()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, reply, *headers = self.server.service.answer(Request(self.path, key, body, time.monotonic()))
        encoded = json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(encoded), **dict(*headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(encoded)

    def log_message(self, *_):
        """Keeps the test's output clean."""
