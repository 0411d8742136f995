"""Every runner, in the order in which they are preferred. Add one here."""

from collections.abc import Sequence

from warmdex.errors import WarmdexError
from warmdex.testing.project import Project
from warmdex.testing.runner import Runner, Selected
from warmdex.testing.runners.cargo import Cargo
from warmdex.testing.runners.configured import Configured
from warmdex.testing.runners.django import Django
from warmdex.testing.runners.go import Go
from warmdex.testing.runners.gradle import Gradle
from warmdex.testing.runners.jest import Jest
from warmdex.testing.runners.maven import Maven
from warmdex.testing.runners.mocha import Mocha
from warmdex.testing.runners.pytest import Pytest
from warmdex.testing.runners.unittest import Unittest
from warmdex.testing.runners.vitest import Vitest

_ALL: tuple[type[Runner], ...] = (Configured, Pytest, Jest, Mocha, Vitest, Maven, Gradle, Django, Go, Cargo, Unittest)
RUNNERS = {runner.name: runner for runner in _ALL}

HOW_TO_CONFIGURE = "Name a subproject as `workspace`, or set `command` under [tests] in .warmdex.toml."


def detect(project: Project) -> dict[str, str]:
    """Return the name of each runner that the project uses, with the evidence for it."""
    return {runner.name: evidence for runner in _by_preference(project) if (evidence := runner.detect(project))}


def choose(project: Project, name: str, selection: Sequence[Selected]) -> type[Runner]:
    """Return the named runner, or else the first detected one that suits the first selected file's language."""
    path = selection[0].path if selection else ""
    suited = [runner for runner in _by_preference(project) if path.endswith(runner.suffixes)]
    if name:
        named = RUNNERS.get(name.strip().lower())
        if named and (named in suited or named.detect(project)):
            return named
        raise WarmdexError(
            f"Unsupported or unconfigured framework: {name}. Detected here: {', '.join(detect(project)) or 'none'}. "
            f"Supported: {', '.join(RUNNERS)}. {HOW_TO_CONFIGURE}"
        )
    candidates: Sequence[type[Runner]] = [Configured, *suited] if suited else _by_preference(project)
    for runner in candidates:
        if runner.detect(project):
            return runner
    raise WarmdexError(f"No testing framework detected in {project.root}. {HOW_TO_CONFIGURE}")


def _by_preference(project: Project) -> list[type[Runner]]:
    return sorted(_ALL, key=lambda runner: runner.is_secondary(project))
