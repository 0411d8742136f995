import pytest

pytest.register_assert_rewrite("harness")

from harness import Machine, Tree  # noqa: E402


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "project")


@pytest.fixture
def machine(tmp_path_factory):
    """A daemon of the test's own, with vectors off: for tests that configure, count or kill."""
    yield from _running(Machine(tmp_path_factory.mktemp("machine")))


@pytest.fixture
def vector_machine(tmp_path_factory):
    """The same, with the real model."""
    yield from _running(Machine(tmp_path_factory.mktemp("machine"), vectors=True))


@pytest.fixture(scope="session")
def _long_lived(tmp_path_factory):
    yield from _running(Machine(tmp_path_factory.mktemp("machine")))


@pytest.fixture
def shared(_long_lived):
    """A daemon that tests share, which spares each its start. Vectors are off."""
    yield _long_lived
    _long_lived.close_sessions()


@pytest.fixture
def session(shared, tree):
    """A session in `tree`, on the shared daemon."""
    return shared.session(tree)


def _running(machine):
    yield machine
    machine.shut_down()
    assert "Traceback" not in machine.logs()
