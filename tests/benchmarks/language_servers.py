"""A small client of the Language Server Protocol, and how to start each server that warmdex is measured against."""

import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PATIENCE_S = 1800
_QUIET_S = 3  # one phase of indexing may end a moment before the next begins
_RETRIED = {-32801, -32802}  # the content was modified; the server cancelled the request
_FIELD = 8  # a kind of symbol
_CAPABILITIES = {
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "inactiveRegionsCapabilities": {"inactiveRegions": True},
    },
    "window": {"workDoneProgress": True},
    "experimental": {"serverStatusNotification": True},
}


class Server(NamedTuple):
    command: tuple[str, ...]  # found on `PATH`; `{scratch}` stands for an empty folder
    languages: dict[str, str]  # by suffix; each names both the protocol's language and the tree-sitter grammar
    options: dict | None = None
    # Whether a notification says that the server is ready. Without it, the end of all work in progress is enough.
    is_ready: Callable[[str, dict], bool] | None = None
    # Whether a file must be open to be asked about.
    opens_files: bool = True
    # Of the files with those suffixes, the ones that the server compiles.
    compiled: Callable[[Path, list[str]], list[str]] = lambda _root, paths: paths
    # Words that the server lists as references to what they stand for.
    pronouns: tuple[str, ...] = ()
    # Whether it reports fields as variables, which are then sampled too.
    samples_variables: bool = False
    # Whether a document symbol only uses its name, as an `impl` block or an embedded field does.
    is_use: Callable[[dict], bool] = lambda _symbol: False


def _is_embedded(symbol):
    return symbol["kind"] == _FIELD and symbol["range"]["end"] == symbol["selectionRange"]["end"]


def _built_by_go(root, paths):
    fields = ("GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles")
    template = "".join(f"{{{{range .{field}}}}}{{{{$.Dir}}}}/{{{{.}}}}\n{{{{end}}}}" for field in fields)
    listed = subprocess.check_output(["go", "list", "-e", "-f", template, "./..."], cwd=root, text=True).splitlines()
    return [path for path in paths if str(root / path) in listed]


def _in_compile_commands(root, paths):
    """Every header counts: leave out another platform's with `--exclude`."""
    database = next(it for it in (root / "compile_commands.json", root / "build/compile_commands.json") if it.exists())
    built = {Path(it["directory"], it["file"]).resolve() for it in json.loads(database.read_text())}
    return [path for path in paths if Path(path).suffix.startswith(".h") or root / path in built]


SERVERS = {
    # To open another platform's file would make gopls load that platform too.
    "gopls": Server(("gopls",), {".go": "go"}, opens_files=False, compiled=_built_by_go, is_use=_is_embedded),
    "rust-analyzer": Server(
        ("rust-analyzer",),
        {".rs": "rust"},
        {"checkOnSave": False, "cachePriming": {"enable": False}, "cargo": {"features": "all"}},
        lambda method, said: method == "experimental/serverStatus" and said["quiescent"],
        opens_files=False,
        pronouns=("Self", "self", "super"),
        is_use=lambda symbol: symbol["name"].startswith("impl "),
    ),
    "clangd": Server(
        ("clangd", "--background-index", "--background-index-priority=normal", "--limit-references=0", "-j=1"),
        {".c": "c"} | dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp"), "cpp"),
        is_ready=lambda _, said: said.get("token") == "backgroundIndexProgress" and said["value"]["kind"] == "end",
        compiled=_in_compile_commands,
    ),
    "jdtls": Server(
        ("jdtls", "-data", "{scratch}"),
        {".java": "java"},
        {
            # Otherwise its go-to-definition leads nowhere from a use of the JDK.
            "extendedClientCapabilities": {"classFileContentsSupport": True},
            "settings": {
                "java": {
                    # Without a build tool's import it needs no network, and reads `.classpath` if there is one.
                    "import": {"maven": {"enabled": False}, "gradle": {"enabled": False}},
                    "autobuild": {"enabled": False},
                    "references": {"includeAccessors": False, "includeDecompiledSources": False},
                }
            },
        },
        lambda method, said: method == "language/status" and said["type"] == "ServiceReady",
        opens_files=False,
        is_use=lambda symbol: symbol["name"].startswith("new "),  # a class without a name
    ),
    "pyright": Server(
        ("pyright-langserver", "--stdio"),
        {".py": "python"},
        is_ready=lambda method, said: method == "textDocument/publishDiagnostics",
        samples_variables=True,
    ),
    "kotlin-language-server": Server(
        ("kotlin-language-server",), {".kt": "kotlin"}, {"storagePath": None}, pronouns=("super", "this")
    ),
}


class Client:
    """Starts a server, and waits until it has indexed the tree. `first` is any file of the tree."""

    def __init__(self, server, root, first):
        self._server, self._root = server, root
        self._scratch = tempfile.TemporaryDirectory()
        self._process = subprocess.Popen(
            [word.format(scratch=self._scratch.name) for word in server.command],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._inbox = queue.SimpleQueue()
        self._last_id, self._open_path = 0, None
        self._working, self._is_ready = set(), server.is_ready is None
        self.inactive = {}  # by URI, the ranges that conditional compilation leaves out, if the server says
        threading.Thread(target=self._read, daemon=True).start()
        try:
            self._initialize(first)
        except BaseException:
            self.close()
            raise

    def ask(self, method, path, **parameters):
        """The result of a request about a file, or None if the server fails at it."""
        self._open(path)
        return self._request(f"textDocument/{method}", textDocument=self._document(path), **parameters)

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._scratch.cleanup()

    def _initialize(self, first):
        self._request(
            "initialize",
            processId=os.getpid(),
            rootUri=self._root.as_uri(),
            workspaceFolders=[{"uri": self._root.as_uri(), "name": self._root.name}],
            capabilities=_CAPABILITIES,
            initializationOptions=self._server.options,
        )
        self._send(method="initialized", params={})
        self._open(first)  # clangd looks for its compilation database only now
        while True:
            is_done = self._is_ready and not self._working
            try:
                self._receive(_QUIET_S if is_done else _PATIENCE_S)
            except queue.Empty:
                if is_done:
                    return
                raise TimeoutError(f"{self._server.command[0]} did not finish indexing") from None

    def _open(self, path):
        if not self._server.opens_files or path == self._open_path:
            return
        if self._open_path:
            self._send(method="textDocument/didClose", params={"textDocument": self._document(self._open_path)})
        self._open_path = path
        language, text = self._server.languages[Path(path).suffix], (self._root / path).read_text(errors="replace")
        document = self._document(path) | {"languageId": language, "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def _document(self, path):
        return {"uri": (self._root / path).as_uri()}

    def _request(self, method, **parameters):
        while True:
            self._last_id += 1
            self._send(id=self._last_id, method=method, params=parameters)
            reply = self._receive(_PATIENCE_S)
            while "method" in reply or reply.get("id") != self._last_id:
                reply = self._receive(_PATIENCE_S)
            if "error" not in reply:
                return reply.get("result") or []
            if reply["error"]["code"] not in _RETRIED:
                return None
            time.sleep(1)

    def _receive(self, seconds):
        message = self._inbox.get(timeout=seconds)
        if message is None:
            raise RuntimeError(f"{self._server.command[0]} has ended")
        method, said = message.get("method"), message.get("params")
        if method and "id" in message:
            result = [None] * len(said["items"]) if method == "workspace/configuration" else None
            self._send(id=message["id"], result=result)
        elif method and isinstance(said, dict):
            self._note(method, said)
        return message

    def _note(self, method, said):
        if method == "$/progress" and said["value"].get("kind") == "begin":
            self._working.add(said["token"])
        elif method == "$/progress" and said["value"].get("kind") == "end":
            self._working.discard(said["token"])
        elif method == "textDocument/inactiveRegions":
            self.inactive[said["textDocument"]["uri"]] = said["regions"]
        self._is_ready = self._is_ready or self._server.is_ready(method, said)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _read(self):
        length = 0
        for header in self._process.stdout:
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip() and length:
                self._inbox.put(json.loads(self._process.stdout.read(length)))
                length = 0
        self._inbox.put(None)
