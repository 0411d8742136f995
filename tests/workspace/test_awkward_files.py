import os
import shutil

import pytest

from harness.probes import indexed, module

CODE = module("invoice")
SOURCE = '# Café prices\n\nclass Menu:\n    def price(self):\n        """Crème brûlée, in €."""\n        return 4\n'


def test_status_gives_the_reason_for_each_file_left_out(shared, session, tree):
    key = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n"
    expected = {
        "binary": {"logo.png": CODE, "blob.py": b"\0\1\2" + CODE.encode()},
        "generated": {"yarn.lock": CODE},
        "minified": {"bundle.js": "function shared(){};" * 2000},
        "likely secret": {".env": CODE, "id_rsa": CODE, "deploy.py": CODE + key, "wide.txt": key.encode("utf-16")},
        "too large": {"huge.py": CODE * 20_000},
        "ignored by git": {"out.py": CODE},
        "name is not printable UTF-8": {"two\nlines.py": CODE},
    }
    for files in expected.values():
        tree.write(files)
    tree.write({".gitignore": "out.py", "a.py": CODE, "node_modules/b.py": CODE, "env/pyvenv.cfg": ""})
    (tree / "link.py").symlink_to("a.py")
    os.mkfifo(tree / "pipe.py")
    assert indexed(session) == ["a.py"]
    assert shared.skipped(tree) == {path: reason for reason, files in expected.items() for path in files} | {
        "node_modules/": "dependency folder",
        "env/": "virtual environment",
        "link.py": "symbolic link",
        "pipe.py": "not a regular file",
    }
    tree.write({"huge.py": CODE, "a.py": CODE + key})
    (tree / "blob.py").unlink()
    assert indexed(session) == ["huge.py"]
    assert {"huge.py", "a.py", "blob.py"} & shared.skipped(tree).keys() == {"a.py"}


def test_a_name_that_is_not_utf8_stops_nothing(watched, tree):
    session = watched.session(tree.commit({"a.py": CODE}))
    assert indexed(session) == ["a.py"]
    try:
        tree.write({os.fsdecode(b"caf\xe9.py"): CODE, "b.py": CODE})
    except OSError:
        pytest.skip("this file system takes no such name")
    assert indexed(session) == ["a.py", "b.py"]
    assert list(watched.skipped(tree).values()) == ["name is not printable UTF-8"]
    assert "caf" in watched.cli("status").stdout


@pytest.mark.parametrize("watcher", ["auto", "watchfiles", "polling"])
def test_links_that_loop_and_folders_that_may_not_be_read(machine, tree, watcher):
    machine.configure(f'[index]\nwatcher = "{watcher}"')
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root reads everything, and setpriv is not here to prevent that")
        machine.start_under("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")
    tree.commit(dict.fromkeys(["one/a.py", "two/b.py", "locked/deep/c.py", "d.py"], CODE))
    links = {"one/up": "..", "one/across": "../two", "two/across": "../one", "dangling.py": "nowhere"}
    for path, target in links.items():
        (tree / path).symlink_to(target)
    session = machine.session(tree)
    for mode in (0, 0o755, 0o400, 0o755, 0o100, 0o755):
        (tree / "locked").chmod(mode)
        (tree / "d.py").chmod(0o644 if mode == 0o755 else 0)
        readable = ["d.py", "locked/deep/c.py"] if mode == 0o755 else []
        assert indexed(session) == [*readable, "one/a.py", "two/b.py"]
        if not mode:
            unreadable = dict.fromkeys(["locked/", "d.py"], "not readable")
            assert machine.skipped(tree) == dict.fromkeys(links, "symbolic link") | unreadable


def test_extreme_files_spoil_nothing(shared, session, tree):
    normal = sorted(f"m{number}.py" for number in range(20))
    tree.write(dict.fromkeys(normal, CODE))
    nested = "x = " + "(\n" * 50_000 + "abyss" + ")" * 50_000
    tree.write({"deep.py": nested, "line.js": "var a=1;" * 250_000})
    tree.write({"mixed.js": "// notes\n" * 500 + "var a=1;" * 3000 + "needle();" + "var b=2;" * 3000})
    assert indexed(session) == normal
    assert shared.skipped(tree)["line.js"] == "minified"
    for word, path in [("abyss", "deep.py"), ("needle", "mixed.js")]:
        answer = session.search(word)
        assert set(answer.paths) == {path}
        assert word in answer.partition(path)[2]
        assert len(answer) < 2000


def test_a_file_answers_the_same_however_it_was_saved(session, tree):
    def answers(data):
        tree.write({"menu.py": data})
        return session.symbol("Menu.price", include_body=True), session.search("crème brûlée", explain=True)

    clean = answers(SOURCE.encode())
    assert all("Crème brûlée, in €." in answer for answer in clean)
    for ending in ("\n", "\r\n", "\r"):
        text = SOURCE.replace("\n", ending)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
            assert answers(text.encode(encoding)) == clean, (ending, encoding)
    assert answers(SOURCE.rstrip().encode()) == clean
    assert answers(f"{SOURCE}\n\ndef half_typed(:\n".encode())[0] == clean[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_what_counts_as_minified_or_generated_does_not_depend_on_the_encoding(shared, session, tree, encoding):
    files = {
        "api.py": "# Licensed as the rest is.\r" * 12 + "# @generated\r" + CODE.replace("\n", "\r"),
        "prose.md": ("A long paragraph. " * 70 + "\n") * 20,
    }
    tree.write({path: text.encode(encoding) for path, text in files.items()})
    assert session.search("paragraph").paths == ["prose.md"]
    assert shared.skipped(tree) == {}
    assert "(generated)" in session.symbol("shared")
