import random
import shutil
import sqlite3
from contextlib import closing

import pytest

MAIL = {
    "lib/mail.py": "def send_mail_later():\n    pass\n",
    "app/main.py": "from mail import send_mail_later\n\ndef run():\n    send_mail_later()\n",
}


def test_shows_each_use_with_its_kind_its_user_and_its_line(session, tree):
    tree.write(MAIL | {"app/loose.py": "queue.send_mail_later()\n"})
    assert session.call("find_references", symbol="send_mail_later").split("\n") == [
        "References to lib/mail.py:1-2 function send_mail_later: 2 sure, 1 uncertain.",
        "app/main.py:1 import",
        "  from mail import send_mail_later",
        "app/main.py:4 call in run",
        "  send_mail_later()",
        "Uncertain (the name matches, but these may mean something else):",
        "app/loose.py:1 call",
        "  queue.send_mail_later()",
    ]


def test_an_unknown_name_is_not_found_and_near_ones_are_only_suggested(shared, session, tree):
    tree.write(MAIL)
    answer = session.call("find_references", symbol="send_mail")
    assert "not found" in answer
    assert "Suggestions (similar names, not matches): send_mail_later" in answer
    assert not answer.places
    assert "empty" in session.refused("find_references", symbol=" ")
    assert "outside the workspace" in session.refused("find_references", symbol="run", file_path="../x.py")
    assert "No references" in shared.cli("refs", "run", cwd=tree, code=1).stdout
    assert "app/main.py:4" in shared.cli("refs", "send_mail_later", "lib/mail.py", cwd=tree).stdout


def test_an_ambiguous_name_lists_its_definitions(session, tree):
    tree.write({"a.py": "def save(): ...\nclass Cart:\n    def save(self): save()\n", "b.py": "def save(): ...\n"})
    answer = session.call("find_references", symbol="save")
    assert "ambiguous" in answer
    assert [(hit.path, hit.name) for hit in answer.hits] == [("a.py", "save"), ("a.py", "Cart.save"), ("b.py", "save")]
    assert session.call("find_references", symbol="save", file_path="a.py").places == [("a.py", 3)]
    assert session.call("find_references", symbol="a.py:save").places == [("a.py", 3)]


HEIRS = {
    "python": {
        "base.py": "class Root:\n  def save(self): ...\nclass Base(Root):\n  def save(self): ...\n",
        "child.py": "import base\nclass Middle(base.Base): ...\nclass Child(Middle): ...\nChild().save()\n",
    },
    "typescript": {
        "base.ts": "export class Base { save() {} }\n",
        "child.ts": "import { Base } from './base'\nclass Child extends Base {}\nnew Child().save()\n",
    },
    "go": {
        "base.go": "package p\nfunc (b Base) save() {}\n",
        "child.go": "package p\ntype Base struct{}\ntype Child struct{ Base }\nfunc f(c Child) { c.save() }\n",
    },
    "java": {
        "Base.java": "class Base { void save() {} void save(int a) {} }\n",
        "Child.java": "class Child extends Base {\n void f() { save(1); } }\n",
    },
    "csharp": {
        "Base.cs": "class Base { public void save() {} }\n",
        "Child.cs": "partial class Child {}\npartial class Child : Base {\n void f() { save(); } }\n",
    },
    "rust": {
        "base.rs": "pub trait Base { fn save(&self) {} }\n",
        "lib.rs": "mod base;\nstruct Child;\nimpl base::Base for Child {}\nfn f(c: Child) { c.save() }\n",
    },
}


@pytest.mark.parametrize("language", HEIRS)
def test_an_inherited_member_is_answered_for_its_base(session, tree, language):
    base, child = HEIRS[language]
    tree.write(HEIRS[language])
    direct = session.call("find_references", symbol="Base.save")
    assert child in dict(direct.places)
    for file_path in ("", base, child):
        note, _, rest = session.call("find_references", symbol="Child.save", file_path=file_path).partition("\n")
        assert (note.startswith("Note: 'Child.save' is inherited."), rest) == (True, direct)
    assert "Base.save" in session.call("impact", symbols=[f"{child}:Child.save"])
    assert "not found" in session.call("find_references", symbol="Child.load")


def test_namesakes_that_inherit_from_different_bases_are_ambiguous(session, tree):
    tree.write({f"{it}.py": f"class {it}:\n  def save(self): ...\nclass Child({it}): ...\n" for it in "AB"})
    answer = session.call("find_references", symbol="Child.save")
    assert ("ambiguous" in answer, [hit.name for hit in answer.hits]) == (True, ["A.save", "B.save"])


def test_only_an_operator_keeps_the_brackets_after_its_name(session, tree):
    tree.write({"a.cpp": "struct Less {\n  bool operator()(int a) { return a; }\n  void sort() {}\n};\n"})
    for name, found in {"Less::operator()": "Less.operator()", "sort()": "Less.sort"}.items():
        assert f"method {found}" in session.call("find_symbol", name=name)
        assert f"method {found}" in session.call("find_references", symbol=name)


def test_twenty_thousand_uses_come_with_totals_and_a_way_on(session, tree):
    tree.write({"log.py": "def log(): ...\n"})
    tree.write({f"m{number:02}.py": "import log\n" + "log.log()\n" * 1000 for number in range(20)})
    first = session.call("find_references", symbol="log")
    while "Partial answer" in first:
        first = session.call("find_references", symbol="log")
    assert "20000 sure" in first
    assert len(first.places) == first.next_offset == 50
    assert session.call("find_references", symbol="log", offset=19_999).places == [("m19.py", 1001)]


def test_a_session_in_a_subfolder_covers_the_work_tree(shared, tree):
    tree.commit(MAIL)
    answer = shared.session(tree / "lib").call("find_references", symbol="send_mail_later", file_path="mail.py")
    assert answer.startswith("References to mail.py:1-2")
    assert answer.places == [("../app/main.py", 1), ("../app/main.py", 4)]


def test_answers_after_random_edits_equal_a_fresh_workspace(shared, tree, tmp_path):
    versions = {
        "a.py": ["class A:\n  def go(self): ...\n", "class A: ...\n", "from b import B as A\n", None],
        "b.py": ["from a import A\nclass B(A): ...\n", "class B:\n  def go(self): ...\n", "from c import *\n", None],
        "c.py": ["from b import B\ndef make(): return B()\n", "from core import Core as B\nmake = B\n", None],
        "b/__init__.py": ["from core import Core\nclass B(Core): ...\n", None, None],
    }
    use = "from c import make\nimport a, b\nmake().go()\na.A().go()\nb.B().go()\n"
    tree.write({"core.py": "class Core:\n  def go(self): ...\n", "use.py": use})
    session = shared.session(tree, roots=[tree])
    chance, answers = random.Random(1), set()
    for step in range(20):
        path = chance.choice(list(versions))
        if content := chance.choice(versions[path]):
            tree.write({path: content})
        else:
            (tree / path).unlink(missing_ok=True)
        fresh = shutil.copytree(tree, tmp_path / f"fresh{step}")
        session.roots.append(fresh)
        answers.add(answer := session.call("find_references", symbol="Core.go"))
        assert answer == session.call("find_references", symbol="Core.go", workspace=fresh)
    assert len(answers) > 3


def test_a_file_that_was_not_parsed_is_owned_up_to_when_its_links_are_reused(session, tree):
    tree.write(MAIL | {"app/brackets.py": "send_mail_later()\nx = " + ("(" * 50 + "\n") * 1000, "notes.md": "one\n"})
    note = "1 file that may matter could not be parsed"
    assert note in session.call("find_references", symbol="send_mail_later")
    tree.write({"notes.md": "two\n"})
    assert note in session.call("find_references", symbol="send_mail_later")


def test_an_early_answer_says_once_that_it_is_partial(machine, tree):
    machine.configure("[index]\nwait_seconds = 0\n")
    tree.commit(MAIL)
    answer = machine.session(tree / "lib").call("find_references", symbol="send_mail_later")
    assert answer.count("Partial answer") == 1 or len(answer.places) == 2


def test_facts_are_made_once_and_go_when_their_workspace_is_forgotten(machine, tree):
    def stored():
        with closing(sqlite3.connect(next(machine.state.rglob("index-v*.sqlite")))) as database:
            return database.execute("SELECT rowid, key FROM facts").fetchall()

    machine.cli("refs", "send_mail_later", cwd=tree.write(MAIL))
    assert len(first := stored()) == 2
    machine.cli("stop")
    machine.cli("refs", "send_mail_later", cwd=tree)
    assert stored() == first  # a row that is written again gets a new number
    machine.cli("forget", tree)
    assert not stored()
