import json
import re

import pytest

from harness.machine import wait_until
from warmdex.tools.reply import estimate_tokens


def ring(folder, *names):
    """Each file uses all the others."""
    uses = {name: f"from {folder}.{name} import {name.title()}\n{name.title()}()\n" for name in names}
    return {
        f"{folder}/{name}.py": f"class {name.title()}: ...\n" + "".join(uses[it] for it in names if it != name)
        for name in names
    }


SHOP = ring("billing", "invoice", "money", "tax") | ring("mail", "letter", "post", "stamp")
SHOP["billing/tax.py"] += "from mail.post import Post\n"
NATIVE = {
    f"{folder}/{name}.cpp": f'#include "{folder}.h"\nvoid {call}();\nvoid {name}_run() {{ {call}(); }}\n'
    for folder, name, call in [
        ("net", "dial", "send_run"),
        ("net", "send", "page_run"),
        ("disk", "page", "sync_run"),
        ("disk", "sync", "page_run"),
    ]
} | {"net/net.h": "struct Socket {};\n", "disk/disk.h": "struct Block {};\n"}


def arguments(tree, **changes):
    return {"task_id": "", "project_path": str(tree), "language": "python", "output_path": str(tree / "out")} | changes


def start(session, given):
    created = session.call("get_repo_understand", **given)
    return re.fullmatch(r"Task (\S+) created\. Please poll with task_id to check status\.", created)[1]


def understand(session, tree, **changes):
    given = arguments(tree, **changes)
    given["task_id"] = task = start(session, given)
    while (answer := session.call("get_repo_understand", **given)) == f"Task {task} still running.":
        pass
    return answer


def test_modules_are_drawn_with_their_dependencies(shared, tree):
    tree.commit(SHOP)
    mermaid = shared.cli("map", "--format", "mermaid", cwd=tree).stdout
    ids = {name: number for number, name in re.findall(r'(m\d+)\["<b>(.*?)</b>', mermaid)}
    assert ids.keys() == {"billing", "mail"}
    assert re.findall(r"m\d+ -.*", mermaid) == [f"{ids['billing']} -->|1| {ids['mail']}"]
    plantuml = shared.cli("map", "--format", "plantuml", cwd=tree).stdout
    assert f"{ids['billing']} --> {ids['mail']} : 1" in plantuml
    assert "mail/post.py" in shared.cli("map", ".", cwd=tree / "mail").stdout


def test_only_the_diagram_goes_down_a_pipe(shared, tree, tmp_path):
    tree.commit(SHOP).add_worktree(tmp_path / "other", "other")
    done = shared.cli("map", "--format", "plantuml", cwd=tree)
    assert done.stdout.startswith("@startuml\n")
    assert done.stderr.startswith("Worktree")
    assert not shared.cli("map", "--format", "mermaid", "--focus", "nowhere", cwd=tree, code=1).stdout


@pytest.mark.parametrize("form", ["mermaid", "plantuml"])
def test_names_are_data_in_a_diagram(session, tree, form):
    tree.write({'a"]<i>%date()`**\\n;&/one.py': "def one__two__(): ...\n", "end/two.py": "def two(): ...\n"})
    tree.write({'a"]<i>%date()`**\\n;&/three.py': "x = 1\n", "end/four.py": "x = 1\n"})
    diagram = session.call("repo_map", format=form)
    assert not re.search(r'a"|<i>|%|`|\*|__|&', diagram)
    decoded = re.sub(r"#(\d+);|<U\+(\w+)>", lambda it: chr(int(it[1] or f"0x{it[2]}", 0)), diagram)
    assert "one__two__" in decoded
    assert 'a"]<i>%date()`**\\n;&' in decoded


def test_a_small_budget_gets_fewer_modules_and_a_whole_diagram(session, tree):
    for number in range(12):
        tree.write(ring(f"part{number}", "one", "two"))
    assert session.call("repo_map", format="plantuml").count("rectangle") == 12
    small = session.call("repo_map", format="plantuml", max_tokens=200)
    assert estimate_tokens(small) <= 200
    assert small.endswith("@enduml")
    assert sum(map(int, re.findall(r"\((\d+) files\)", small))) == 24


def test_a_task_writes_both_files_and_the_same_again(session, tree):
    tree.write(SHOP | NATIVE)
    assert understand(session, tree).startswith(f"Analysis completed. Results at {tree}/out/result.json\n")
    result = json.loads(written := (tree / "out/result.json").read_text())
    modules = {module["module_name"]: module for module in result["architecture"]}
    assert sorted(modules["mail"]["nodes"]) == ["mail/letter.py", "mail/post.py", "mail/stamp.py"]
    assert modules["billing"]["reasoning"].startswith("6 of the 7 dependencies")
    assert result["communities"] == {name: module["nodes"] for name, module in modules.items()}
    assert (tree / "out/graph.puml").read_text() == result["plantuml_diagram"] + "\n"
    understand(session, tree)
    assert (tree / "out/result.json").read_text() == written


def test_cpp_in_another_root_gets_modules(shared, tree):
    tree.write({f"native/{path}": text for path, text in NATIVE.items()} | {"own/a.py": ""})
    session = shared.session(tree / "own", roots=[tree / "own", tree / "native"])
    answer = understand(session, tree / "own", project_path=str(tree / "native"), language="C++")
    assert "are guesses" not in answer
    assert json.loads((tree / "own/out/result.json").read_text())["communities"].keys() == {"net", "disk"}
    assert " --> " in (tree / "own/out/graph.puml").read_text()


def test_a_language_that_is_not_resolved_gets_modules_from_guesses_that_say_so(session, tree):
    calls = [("net/dial", "send"), ("net/send", "page"), ("disk/page", "sync"), ("disk/sync", "page")]
    tree.write({f"{path}.sh": f"{path.split('/')[1]}_run() {{ {called}_run; }}\n" for path, called in calls})
    assert "Dependencies of bash files are guesses" in session.call("repo_map")
    assert "Dashed arrows are guesses" in session.call("repo_map", format="mermaid")


def test_it_reads_and_writes_only_where_the_other_tools_may(shared, tree):
    tree.write({f"own/{path}": text for path, text in SHOP.items()} | {"other/a.py": ""})
    own, session = tree / "own", shared.session(tree / "own")
    (own / "linked").mkdir()
    (own / "linked/graph.puml").symlink_to(tree / "other/a.py")
    for changes, reason in [
        ({"output_path": str(tree / "other")}, "outside the workspace"),
        ({"output_path": "linked"}, "outside the workspace"),
        ({"output_path": ".git"}, "version control"),
        ({"output_path": ""}, "empty"),
        ({"project_path": str(tree / "other")}, "outside this session's folders"),
        ({"project_path": "gone"}, "Directory not found"),
        ({"language": "cobol"}, "Unsupported language: cobol"),
        ({"task_id": "unknown"}, "Invalid task_id."),
    ]:
        assert reason in session.refused("get_repo_understand", **arguments(own, **changes))
    assert "read-only" in shared.session(own, "--read-only").refused("get_repo_understand", **arguments(own))
    assert not list(tree.root.rglob("result.json"))


def test_a_task_that_fails_says_why_to_any_session(shared, session, tree):
    tree.write(SHOP)
    given = json.dumps(arguments(tree, task_id=start(session, arguments(tree, language="java"))))
    wait_until(lambda: shared.cli("call", "get_repo_understand", given, cwd=tree, code=None).returncode)
    failure = session.refused("get_repo_understand", **json.loads(given))
    assert "no java files. Its languages are: python." in failure
