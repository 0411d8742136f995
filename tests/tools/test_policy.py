import os

import pytest

from harness import Tree

READERS = [("read_file", {}), ("view_code", {})]
WRITERS = [
    ("write_file", {"content": "x"}),
    ("string_replace", {"old_str": "needle", "new_str": "x"}),
    ("edit_symbol", {"symbol": "needle", "mode": "delete"}),
]
NEEDLE = "def needle():\n    pass\n"


def findable(session):
    """The files in which any search tool finds the needle, after checking that they agree."""
    found = set(session.symbol("needle").paths)
    assert set(session.search("needle").paths) == found
    assert {path for path, _ in session.call("grep", pattern="needle").places} == found
    return found


@pytest.mark.parametrize(("tool", "arguments"), READERS + WRITERS)
def test_no_path_leads_out_of_the_workspace(session, tree, tool, arguments):
    outside = tree.root.parent / "outside.py"
    outside.write_text(NEEDLE)
    (tree / "link.py").symlink_to(outside)
    (tree / "up").symlink_to(outside.parent)
    for path in ("../outside.py", str(outside), "link.py", "up/outside.py", "up/new.py"):
        assert f"File access not allowed: {path} leads outside" in session.refused(tool, file_path=path, **arguments)
    assert outside.read_text() == NEEDLE
    assert "File access not allowed" in session.refused("list_files", directory="up")


@pytest.mark.parametrize(("tool", "arguments"), READERS + WRITERS)
def test_only_regular_files_are_opened(session, tree, tool, arguments):
    os.mkfifo(tree / "pipe")
    (tree / "loop").symlink_to("loop")
    for path in ("pipe", ".", "loop"):
        assert f"Path is not a file: {path}" in session.refused(tool, file_path=path, **arguments)
    for path in ("", "a\0b", "x" * 300, "x/" * 3000):
        assert "internal error" not in session.refused(tool, file_path=path, **arguments)


@pytest.mark.parametrize(("tool", "arguments"), READERS + WRITERS)
def test_likely_secrets_are_neither_shown_nor_changed(session, tree, tool, arguments):
    key = f"-----BEGIN PRIVATE KEY-----\n{'A' * 64}\n-----END PRIVATE KEY-----\n"
    tree.write({".env": "needle=hunter2\n", "deploy.txt": key})
    (tree / "harmless.txt").symlink_to(".env")
    for path in (".env", "deploy.txt", "harmless.txt"):
        assert "is a likely secret" in session.refused(tool, file_path=path, **arguments)


def test_version_control_can_be_read_but_not_written(session, tree):
    tree.commit()
    assert "[core]" in session.call("read_file", file_path=".git/config")
    for path in (".git/hooks/pre-commit", ".GIT/config", "sub/.git"):
        assert "belongs to version control" in session.refused("write_file", file_path=path, content="x")


def test_naming_a_folder_as_the_workspace_opens_nothing(shared, tree):
    settings = '[access]\nforbidden_folders = ["./cust*", "a/b"]\n'
    tree.commit({"customers/x.py": NEEDLE, ".hid/x.py": NEEDLE, "a/b/x.py": NEEDLE, ".warmdex.toml": settings})
    session = shared.session(tree, env={"MOATLESS_ALLOW_HIDDEN_FILES": "false"})
    for folder in (".git", "customers", ".hid", "a/b"):
        assert "File access not allowed" in session.refused(
            "write_file", workspace=folder, file_path="x.py", content=""
        )
        assert "File access not allowed" in session.refused("grep", workspace=folder, pattern="needle")
    assert not session.call("grep", workspace="a", pattern="needle").places
    assert "limits what tools may do" in shared.session(tree).refused(
        "write_file", file_path=".warmdex.toml", content=""
    )


@pytest.mark.parametrize(
    "limit",
    [
        "access.hidden_files = false",
        '[ "access" ]',
        "access]\nhidden_files = true",
        "\xa0[access]\nmax_file_bytes = 999",
    ],
)
def test_a_projects_settings_can_be_edited_unless_they_limit_access(shared, tree, limit):
    tests = '[tests]\ncommand = "pytest tests/access"\n'
    session = shared.session(tree.write({".warmdex.toml": tests}))
    session.call("write_file", file_path=".warmdex.toml", content=f"{limit}\n{tests}")
    assert "File access not allowed" in session.refused("write_file", file_path=".warmdex.toml", content="")


def test_in_a_monorepo_other_packages_can_be_read_but_not_written(shared, tree):
    tree.commit({"lib/x.py": NEEDLE, "app/main.py": ""})
    session = shared.session(tree / "app")
    assert "def needle" in session.call("read_file", file_path="../lib/x.py")
    assert "leads outside the workspace" in session.refused("write_file", file_path="../lib/x.py", content="")


def test_a_nested_worktree_is_edited_only_from_inside_or_by_name(shared, tree):
    inner = tree.commit({"a.py": NEEDLE}).add_worktree(".trees/fix", "fix")
    answer = shared.session(inner).call("string_replace", file_path="a.py", old_str="pass", new_str="return 1")
    assert answer.startswith(f"Worktree {inner} (fix)\n")
    outer = shared.session(tree)
    assert (tree / "a.py").read_text() == NEEDLE
    assert not outer.call("grep", pattern="return 1").places
    assert outer.call("grep", pattern="return 1", workspace=".trees/fix").places == [("a.py", 2)]
    assert outer.call("find_files", pattern="*.py").endswith(":\n  a.py")


def test_dependency_folders_are_forbidden_unless_tracked(shared, tmp_path):
    tree = Tree(tmp_path / "node_modules/project").commit({"lib/venv/make.py": NEEDLE})
    tree.write({"node_modules/dep/x.py": NEEDLE})
    session = shared.session(tree)
    assert findable(session) == {"lib/venv/make.py"}
    assert "needle" in session.call("read_file", file_path="lib/venv/make.py")
    assert "is in node_modules" in session.refused("read_file", file_path="node_modules/dep/x.py")


def test_read_only_removes_every_tool_that_writes_or_runs(shared, tree):
    def tools(session):
        return {tool["name"]: tool["annotations"] for tool in session.request("tools/list")["result"]["tools"]}

    everything, careful = tools(shared.session(tree)), shared.session(tree, "--read-only")
    removed = everything.keys() - tools(careful).keys()
    assert {"write_file", "string_replace", "edit_symbol"} <= removed
    assert removed == {name for name, hints in everything.items() if not hints["readOnlyHint"]}
    assert all(everything[tool]["destructiveHint"] for tool, _ in WRITERS)
    assert "This session is read-only" in careful.refused("write_file", file_path="new.txt", content="")
    assert not (tree / "new.txt").exists()


class TestProjectSettings:
    @pytest.mark.parametrize(
        "save",
        [
            lambda text: text.encode(),
            lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
            lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            lambda text: text.encode("cp1252"),
        ],
    )
    def test_they_narrow_what_is_indexed_and_allowed(self, session, tree, save):
        tree.commit(dict.fromkeys(("a.py", "gen/b.py", "privé/c.py", "d.pyi"), NEEDLE))
        assert len(findable(session)) == 4
        settings = (
            '[index]\nexclude = ["gen/"]\n[access]\nforbidden_folders = ["privé"]\nallowed_extensions = [".PY"]\n'
        )
        tree.write({".warmdex.toml": save(settings)})
        assert findable(session) == {"a.py"}
        assert "is in privé" in session.refused("read_file", file_path="privé/c.py")
        assert "allowed_extensions" in session.refused("write_file", file_path="new.js", content="")

    @pytest.mark.parametrize("name", ["ÄÖÜ", "Größe", "é", "àéè"])
    def test_cp1252_is_never_taken_for_another_encoding(self, session, tree, name):
        settings = f'[access]\nforbidden_folders = ["{name}"]\n'
        tree.write({".warmdex.toml": settings.encode("cp1252"), f"{name}/a.py": NEEDLE})
        assert f"is in {name}" in session.refused("read_file", file_path=f"{name}/a.py")

    def test_they_cannot_widen_anything(self, session, tree):
        tree.write({".warmdex.toml": "[access]\nread_secrets = true\n", ".env": "x", "venv/a.py": ""})
        refusal = session.refused("read_file", file_path=".env")
        assert f"{tree}/.warmdex.toml: `access.read_secrets` is not a setting here" in refusal
        tree.write({".warmdex.toml": '[access]\nforbidden_folders = []\n[embedding]\nprovider = "jina"\n'})
        refusal = session.refused("read_file", file_path="venv/a.py")
        assert "`embedding` is not a setting here" in refusal
        assert "is in venv" in refusal

    def test_those_at_the_top_of_a_work_tree_hold_in_its_folders(self, shared, tree):
        tree.commit({".warmdex.toml": '[index]\nexclude = ["/app/gen"]\n[access]\nread_only = true\n'})
        tree.write({"app/.warmdex.toml": '[index]\nexclude = ["/old"]\n'})
        tree.write({f"app/{path}": NEEDLE for path in ("a.py", "gen/b.py", "old/c.py", "x/old/d.py")})
        session = shared.session(tree / "app")
        assert findable(session) == {"a.py", "x/old/d.py"}
        assert "read-only" in session.refused("write_file", file_path="a.py", content="")


def test_the_users_settings_apply_at_once_and_a_bad_one_outside_access_spoils_no_other(machine, tree):
    tree.commit({".env": "token=1\n", "node_modules/x.py": "", "big.txt": "x" * 2000})
    session = machine.session(tree)
    session.refused("read_file", file_path=".env")
    settings = "[access]\nread_secrets = true\nmax_file_bytes = 1000\nwrite_version_control = true\n"
    settings += "[index]\nwatcher = 3\nexlude = []\n"
    machine.configure(settings.replace("\n", "\r\n").encode("utf-16"))
    answer = session.call("read_file", file_path=".env")
    assert answer.endswith("token=1\n")
    assert "config.toml: `index.exlude` is not a setting here (line 7). Did you mean `exclude`?" in answer
    assert "config.toml: `index.watcher` keeps its default: Expected `str`, got `int`" in answer
    assert "File too large: big.txt" in session.refused("view_code", file_path="big.txt")
    assert "File too large: new.txt" in session.refused("write_file", file_path="new.txt", content="x" * 1001)
    session.call("write_file", file_path=".git/description", content="allowed")
    assert not session.call("grep", pattern="token").places


def test_the_moatless_variables_hold_for_their_own_session(shared, tree):
    tree.commit({".hidden/a.py": NEEDLE, "b.py": NEEDLE, "c.py": NEEDLE, "big.txt": "x" * 101})
    strict = shared.session(tree, env={"MOATLESS_ALLOW_HIDDEN_FILES": "False", "MOATLESS_MAX_FILE_SIZE": "100"})
    other = shared.session(tree, env={"MOATLESS_MAX_SEARCH_RESULTS": "1", "MOATLESS_ALLOW_VERSION_CONTROL": "0"})
    assert findable(strict) == {"b.py", "c.py"}
    assert "is hidden" in strict.refused("read_file", file_path=".hidden/a.py")
    assert "File too large" in strict.refused("read_file", file_path="big.txt")
    assert other.call("grep", pattern="needle").places == [(".hidden/a.py", 1)]
    assert "belongs to version control" in other.refused("read_file", file_path=".git/HEAD")
    assert "MOATLESS_MAX_FILE_SIZE is not used" in shared.session(tree, env={"MOATLESS_MAX_FILE_SIZE": "1k"}).symbol(
        "x"
    )


def test_arguments_reach_no_log(machine, tree):
    session = machine.session(tree, "--debug")
    session.call("write_file", file_path="a.txt", content="confidential")
    session.search("confidential", api_key="hunter2")
    assert "write_file" in machine.logs()
    assert "confidential" not in machine.logs()
    assert "hunter2" not in machine.logs()
