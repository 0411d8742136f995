import json

import pytest

from harness import Machine
from harness.service import Service


class Lab(Machine):
    """A machine on which every service's URL is the mock's."""

    service = None

    def __init__(self, folder):
        super().__init__(folder, vectors=True)
        # Should a URL ever fall back to its default, the request ends at this proxy, which refuses it.
        self.proxy = Service()
        self.env = {name: value for name, value in self.env.items() if not name.upper().endswith("_PROXY")}
        self.env |= {"HTTPS_PROXY": self.proxy.origin, "HTTP_PROXY": self.proxy.origin, "HF_HUB_OFFLINE": "1"}

    def choose(self, provider, more="", **settings):
        """Writes the user's config, at one stroke since the daemon may be reading it."""
        origin = self.service.origin
        urls = {"url": f"{origin}/v1", "jina_url": f"{origin}/jina/v1", "openai_url": f"{origin}/openai/v1"}
        if provider == "local":
            settings.setdefault("model", "/no/model/here")
        table = "".join(f"{key} = {json.dumps(it)}\n" for key, it in (urls | settings | {"provider": provider}).items())
        self.state.mkdir(parents=True, exist_ok=True)
        (self.state / "draft").write_text(f"[embedding]\n{table}{more}")
        (self.state / "draft").replace(self.state / "config.toml")

    def vectors(self, tree):
        return self.status(tree)["vectors"]

    def written(self):
        """Every byte that the daemon has left on disk."""
        files = [path for path in self.state.rglob("*") if path.is_file() and path.name != "config.toml"]
        return b"".join(path.read_bytes() for path in files)


@pytest.fixture
def service():
    service = Service()
    yield service
    service.close()


@pytest.fixture(scope="session")
def _long_lived_lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    yield lab
    lab.shut_down()
    lab.proxy.close()


@pytest.fixture
def lab(_long_lived_lab, service):
    """Its daemon is shared, but each test finds no workspace loaded, and a service of its own."""
    lab = _long_lived_lab
    lab.service = service
    lab.choose("off")
    yield lab
    lab.close_sessions()
    lab.choose("off")
    service.release()
    for workspace in lab.status()["workspaces"]:
        lab.cli("forget", workspace["root"], code=None)
    assert "Traceback" not in lab.logs()
    assert not lab.proxy.requests


@pytest.fixture
def town(tree):
    """To the mock, "automobile" means the first file and "physician" the second."""
    return tree.commit(
        {"garage.py": "def park(car):\n    return 1\n", "clinic.py": "def visit(doctor):\n    return 2\n"}
    )
