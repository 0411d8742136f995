"""The runners of other languages: for real where that is possible and quick, and from their recorded reports always.

`WARMDEX_TEST_SLOW_TOOLCHAINS=1` adds Go, Maven and Gradle to the real ones. Maven then fetches its plugins and
JUnit, and Gradle expects JUnit where Debian's `junit4` puts it.
"""

import os
import shutil
import tomllib
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SAMPLES = tomllib.loads((HERE / "samples.toml").read_text())
PROGRAMS = {name: name for name in SAMPLES} | {"maven": "mvn"}
SLOW = {"go", "maven", "gradle"}
HOMES = {"RUSTUP_HOME": str(Path.home() / ".rustup")} | {
    name: value for name in ("RUSTUP_HOME", "JAVA_HOME", "MAVEN_OPTS", "GOCACHE") if (value := os.environ.get(name))
}

# Each stand-in finds out where its report belongs as the real program does, then plays the recording there.
STAND_INS = {
    "jest": 'play > "$(option --outputFile "$@")"',
    "vitest": 'play > "$(option --outputFile.json "$@")"',
    "mocha": 'play > "$(option --reporter-option=output "$@")"',
    "go": "play",
    "cargo": "play",
    "maven": 'S=$(option -Dsurefire.reportNameSuffix "$@"); play > "target/surefire-reports/TEST-CartTest-$S.xml"',
    "gradle": 'mkdir "$WARMDEX_TEST_REPORTS/0"; play > "$WARMDEX_TEST_REPORTS/0/TEST-CartTest.xml"',
}
PRELUDE = """#!/bin/sh
option() { name=$1; for word; do case $word in "$name="*) echo "${word#"$name="}";; esac; done; }
play() { sed -e "s|{root}|$PWD|g" -e "s|{suffix}|$S|g" "$0.recording"; }
"""


def check_mixed_run(answer, name):
    assert f"(Framework: {name})" in answer
    assert "Total tests: 3, Passed: 1, Failed: 1, Skipped: 1\n" in answer
    assert SAMPLES[name]["assertion"] in answer.partition(SAMPLES[name]["failure"])[2].partition("Folder:")[0]


@pytest.mark.parametrize("name", SAMPLES)
def test_recorded_report(shared, tree, tmp_path, name):
    program = tmp_path / PROGRAMS[name]
    program.write_text(f"{PRELUDE}{STAND_INS[name]}\nexit 1\n")
    program.chmod(0o755)
    [recording] = HERE.glob(f"recordings/{name}.*")
    shutil.copy(recording, f"{program}.recording")
    tree.write(SAMPLES[name]["files"])
    if (tree / "package.json").exists():
        tree.write({"package.json": f'{{"devDependencies": {{"{name}": "*"}}}}'})
    stale = tree / "target/surefire-reports/TEST-OldTest.xml"
    tree.write({stale: '<testsuite><testcase name="old"/></testsuite>'})

    check_mixed_run(shared.session(tree, env={"PATH": f"{tmp_path}:{os.defpath}"}).call("run_tests"), name)
    assert list(stale.parent.iterdir()) == [stale]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", SAMPLES)
def test_real_toolchain(shared, tree, name):
    if not (program := shutil.which(PROGRAMS[name])):
        pytest.skip(f"{PROGRAMS[name]} is not on PATH")
    if name in SLOW and not os.environ.get("WARMDEX_TEST_SLOW_TOOLCHAINS"):
        pytest.skip("slow; set WARMDEX_TEST_SLOW_TOOLCHAINS=1")
    sample = SAMPLES[name]
    tree.write(sample["files"])
    if name == "vitest":
        (tree / "node_modules").symlink_to(Path(program).resolve().parents[1])
    session = shared.session(tree, env=HOMES)

    check_mixed_run(session.call("run_tests"), name)
    assert "Passed: 0, Failed: 1" in session.call("run_tests", test_path=sample["failure"].partition(" FAILED ")[2])

    tree.write(sample["broken"])
    answer = session.refused("run_tests")
    assert "No tests ran" in answer
    assert sample["load_error"] in answer

    for path in sample["empty"]:
        (tree / path).unlink()
    assert "No tests ran" in session.finish(session.start("run_tests"))
