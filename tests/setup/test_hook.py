import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parents[2] / ".claude-plugin/plugin.json"


def event(cwd, tool="mcp__warmdex__find_symbol", **arguments):
    return json.dumps({"cwd": str(cwd), "tool_name": tool, "tool_input": {"name": "total", **arguments}})


def run_hook(user, settings, session_folder, stdin):
    """As the client does: through a shell. It must succeed, and in silence."""
    [matcher] = settings["hooks"]["PreToolUse"]
    options = {"env": user.env | {"CLAUDE_PROJECT_DIR": str(session_folder)}, "input": stdin, "text": True}
    done = subprocess.run(matcher["hooks"][0]["command"], shell=True, capture_output=True, check=True, **options)
    assert not done.stderr
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


@pytest.fixture
def settings(user):
    return json.loads(user.run("install", "--print", "settings"))


@pytest.fixture
def worktree(tree):
    tree.commit({"shop/cart.py": "def total():\n    return 'main'\n"})
    return tree.add_worktree(".claude/worktrees/a", "a").write({"shop/cart.py": "def total():\n    return 'mine'\n"})


def test_a_subagent_gets_its_own_worktrees_code(user, settings, session, tree, worktree):
    output = run_hook(user, settings, tree, event(worktree / "shop"))
    assert output == {"hookEventName": "PreToolUse", "updatedInput": {"name": "total", "workspace": str(worktree)}}
    assert "'mine'" in session.call("find_symbol", **output["updatedInput"], include_body=True)
    from_subfolder = run_hook(user, settings, tree / "shop", event(worktree))
    assert from_subfolder["updatedInput"]["workspace"] == str(worktree / "shop")


def test_the_plugins_hook_knows_the_plugins_names(user, tree, worktree):
    plugin = json.loads(PLUGIN.read_text())
    tool = f"mcp__plugin_{plugin['name']}_{next(iter(plugin['mcpServers']))}__grep"
    assert re.fullmatch(plugin["hooks"]["PreToolUse"][0]["matcher"], tool)
    assert run_hook(user, plugin, tree, event(worktree, tool))["updatedInput"]["workspace"] == str(worktree)


def test_every_other_call_is_left_as_it_is(user, settings, tree, worktree, tmp_path):
    stranger = type(tree)(tmp_path / "other").commit()
    others = [event(tree / "shop"), event(stranger), event(worktree, workspace="x"), event(worktree, "Bash")]
    for stdin in [*others, "", "[1]"]:
        assert run_hook(user, settings, tree, stdin) is None


def test_a_hook_that_outlasts_warmdex_stays_quiet(user, settings, tree, worktree):
    (user.bin / "warmdex").unlink()
    assert run_hook(user, settings, tree, event(worktree)) is None


def test_the_hook_imports_only_the_standard_library(user):
    code = (
        "import sys; old = set(sys.modules); from warmdex.cli.main import main; main(); print(*set(sys.modules) - old)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "hook"], input=b"{}", capture_output=True, env=user.env, check=True
    )
    packages = {module.partition(".")[0] for module in done.stdout.decode().split()}
    assert packages - sys.stdlib_module_names == {"warmdex", "warmdex_shim"}
    assert not packages & {"asyncio", "logging", "subprocess"}
