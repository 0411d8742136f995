import json
import random

import pytest

from warmdex.setup.documents import ConfigFile, Document

ENTRY = {"command": '/a "b" // é/warmdex-mcp', "args": []}


def document(text, syntax="jsonc"):
    return Document(ConfigFile("a file", syntax), text)


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        ("jsonc", '// mine\n{\n  "servers": {\n    "a": {"url": "http://x/*y*/"} // about a\n  }\n}\n'),
        ("jsonc", '{\n\t"servers": {\n\t\t"a": {}, /* b, } */\n\t},\n}'),
        ("jsonc", '{\n  "servers": {\n    // "old": {},\n  }\n}\n'),
        ("jsonc", '{"servers": {"a": 1}}'),
        ("jsonc", '{"servers": {"a": 1}, "servers": {}}'),
        ("toml", '# mine\nmodel = "a" # why\n\n[servers.a]\ncommand = "a"\n'),
        ("toml", '[servers.a]\r\ncommand = "a"\r\n'),
        ("toml", '[servers.a]\ncommand = "a"\n\n# about b\n[b]\nc = 1\n'),
        ("toml", '[servers.a]\ncommand = "a"\n\n[b]\nc = 1\n\n[servers.d]\ncommand = "d"\n'),
        ("toml", 'servers = { a = { command = "a" } }\n'),
        ("toml", 'model = "a"\n'),
        ("toml", 'model = "a"'),
        ("toml", 'servers.a.command = "a"\nmodel = "b"\n'),
    ],
)
def test_comments_and_layout_survive_adding_and_removing(syntax, text):
    edited = document(text, syntax)
    expected = edited.get([]) | {"servers": (edited.get(["servers"]) or {}) | {"warmdex": ENTRY}}
    edited.put(["servers", "warmdex"], ENTRY)
    assert edited.get([]) == expected
    edited.remove(["servers", "warmdex"])
    assert edited.text == text


def test_a_removed_table_leaves_the_comment_of_the_next():
    ours = '\n[servers.warmdex]\n# ours\nargs = [\n  "a",\n]\n\n[servers.warmdex.env]\nA = "b"\n'
    edited = document(f"a = 1\n{ours}\n# about b\n[b]\n", "toml")
    edited.remove(["servers", "warmdex"])
    assert edited.text == "a = 1\n\n# about b\n[b]\n"


def test_any_item_can_be_removed_from_any_layout():
    choose = random.Random(1)

    def gap():
        return "".join(choose.choices(["", " ", "\n  ", "/* ,] */", '// ",\n'], k=2))

    for _ in range(500):
        items = list(range(choose.randint(1, 4)))
        body = ",".join(f"{gap()}{item}{gap()}" for item in items) + choose.choice(["", ","]) + gap()
        edited = document(text := f'{{"list":{gap()}[{body}]}}')
        edited.append(["list"], 9)
        items.append(9)
        while items:
            items.pop(index := choose.randrange(len(items)))
            edited.remove(["list", index])
            assert edited.get(["list"]) == items, text
        assert [edited.text.count(it) for it in ("/* ,] */", '// ",')] == [text.count("/* ,] */"), text.count('// ",')]


def test_a_change_that_the_client_makes_meanwhile_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMDEX_HOME", str(tmp_path))
    (path := tmp_path / "config.json").write_text('{"starts": 1}')

    def change(edited):
        path.write_text('{"starts": 2}')
        edited.put(["ours"], True)

    ConfigFile(str(path)).edit(change)
    assert json.loads(path.read_text()) == {"starts": 2, "ours": True}
