"""What a restart costs before its first answers."""

import subprocess
from importlib import metadata

from harness import BIN, wait_until
from warmdex.parsing import fingerprint

NOT_FOR_A_TEXT_SEARCH = [
    *("faiss", "onnxruntime", "tokenizers", "huggingface_hub", "httpx2", "networkx", "rapidfuzz", "junitparser"),
    *("tomlkit", "pathspec", "packaging", "watchfiles", "markdown_it", "json5", "importlib.metadata"),
    *("warmdex.graph", "warmdex.impact", "warmdex.mapping", "warmdex.testing"),
]


def test_the_first_answers_import_only_what_they_need(machine, tree, tmp_path):
    machine.index(tree.commit({"cart.py": "def total():\n    return 1\n"}))
    machine.cli("stop")
    environment = machine.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    with (
        open(log := tmp_path / "imports", "w") as file,
        subprocess.Popen([BIN / "warmdex", "daemon"], env=environment, stderr=file) as daemon,
    ):
        try:
            wait_until(lambda: "started as process" in log.read_text())
            session = machine.session(tree)
            assert session.search("total").paths == ["cart.py"]
            assert "cart.py:1-2" in session.symbol("total")
            lines = log.read_text().splitlines()
        finally:
            daemon.terminate()
    imported = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}
    assert "warmdex.search.signals" in imported
    assert [name for name in NOT_FOR_A_TEXT_SEARCH if any(f"{it}.".startswith(f"{name}.") for it in imported)] == []


def test_the_versions_in_the_fingerprint_are_the_installed_ones():
    versions = fingerprint.library_versions()
    assert versions
    assert versions == [(name, metadata.version(name)) for name, _ in versions]
