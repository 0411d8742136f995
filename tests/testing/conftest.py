import sys

import pytest


@pytest.fixture
def active():
    """The variables of a session in which this suite's own virtual environment is active."""
    return {"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@pytest.fixture
def session(shared, tree, active):
    return shared.session(tree, env=active)
