"""The rules that keep each language in its own folder."""

import shutil
import subprocess
import sys
from pathlib import Path

import warmdex

CHECK = Path(__file__).parents[2] / "scripts/check_languages.py"
COMPARISONS = """\
language == "javascript"
language_of(path) in ("c", "cpp")
path.endswith(".go")
path.endswith(("_test.rs", ".txt"))
re.compile(r"\\.(tsx|vue)$")
{"python": parse}
SCRIPTS = ("bash", "lua")
"""


def test_the_check_fails_on_each_way_to_single_out_a_language_except_in_languages(tmp_path):
    for folder in ("languages", "impact"):
        (tmp_path / folder).mkdir()
    (tmp_path / "languages/rules.py").write_text(COMPARISONS)
    (tmp_path / "impact/fine.py").write_text('print("python")\nname == "conftest.py"\n')
    assert subprocess.run([sys.executable, CHECK, tmp_path], capture_output=True, check=False).returncode == 0

    (tmp_path / "impact/bad.py").write_text(f'{COMPARISONS}match language:\n    case "rust": ...\n')
    checked = subprocess.run([sys.executable, CHECK, tmp_path], capture_output=True, text=True, check=False)
    assert checked.returncode == 1
    assert {int(line.split(":")[1]) for line in checked.stdout.splitlines()} == {1, 2, 3, 4, 5, 6, 7, 9}


def test_a_fingerprint_covers_a_languages_own_folder_and_the_shared_code(tmp_path):
    package = shutil.copytree(Path(warmdex.__file__).parent, tmp_path / "warmdex")

    def fingerprints():
        code = (
            "from warmdex.parsing.fingerprint import *; print(OF_FACTS, OF_CONTENT['go'].hex(), OF_CONTENT['c'].hex())"
        )
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split()

    def changed_by(file):
        before = fingerprints()
        (package / file).write_text(f"{(package / file).read_text()}\n")
        pairs = zip(("facts", "go", "c"), before, fingerprints(), strict=True)
        return [name for name, old, new in pairs if old != new]

    assert changed_by("languages/go/facts.py") == ["go"]
    assert changed_by("languages/c/outline.scm") == ["c"]
    assert changed_by("languages/__init__.py") == []
    assert changed_by("languages/builder.py") == ["facts"]
    assert changed_by("languages/queries.py") == ["facts", "go", "c"]


def test_the_daemon_loads_a_module_system_only_when_needed_and_never_tree_sitter():
    code = """
import sys, warmdex.server.daemon, warmdex.tools.registry
from warmdex.languages.registry import LANGUAGES
print([name for name in sys.modules if name.startswith("warmdex.languages.") and name.endswith(".modules")])
for language in LANGUAGES.values():
    language.load("modules"), language.load("packages")
print("warmdex.languages.go.modules" in sys.modules, "tree_sitter" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\nTrue False\n"
