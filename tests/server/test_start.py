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


def with_long_history(tree):
    """The commit about coupons changes z.py, which otherwise ranks below a.py."""
    body = "def apply(coupon):\n    return coupon\n"
    tree.commit({"a.py": body + "a\n", "z.py": body + "b\n"})
    changes = [("Let a coupon be used twice", "z.py", body + "z\n")]
    changes += [(f"Count to {number}", "count.txt", str(number)) for number in range(60)]
    stream = "reset refs/heads/main\nfrom refs/heads/main^0\n"
    for message, path, text in changes:
        stream += f"commit refs/heads/main\ncommitter test <test@example.invalid> 0 +0000\ndata {len(message)}\n"
        stream += f"{message}\nM 100644 inline {path}\ndata {len(text)}\n{text}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=tree, input=stream, text=True, check=True)
    tree.git("reset", "--hard")
    return tree


def test_the_history_is_read_from_git_once(machine, tree):
    expected = machine.session(with_long_history(tree)).search("coupon", explain=True)
    assert "history" in expected
    machine.shut_down()
    [saved] = machine.state.glob("store/history-*")
    whole, written = saved.read_bytes(), saved.stat().st_mtime_ns
    assert machine.session(tree).search("coupon", explain=True) == expected
    machine.shut_down()
    assert saved.stat().st_mtime_ns == written  # it is written whenever many commits were not in it

    saved.write_bytes(whole.replace(b"z.py", b"a.py"))
    assert machine.session(tree).search("coupon", explain=True) == expected
    assert saved.read_bytes() == whole
    machine.cli("forget", tree)
    assert not saved.exists()
