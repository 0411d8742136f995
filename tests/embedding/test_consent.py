"""Code leaves the machine only by the user's choice, and keys go nowhere but to their service."""

import json

import pytest

from harness import Tree, wait_until
from harness.service import Service

KEY = "jina_Zq81xWv7Lp03TtYk"


@pytest.fixture
def other(tmp_path):
    return Tree(tmp_path / "other").commit({"plans.py": "def private_plan():\n    return 3\n"})


def test_a_key_flag_covers_its_repository_and_no_other(lab, service, town, other, tmp_path):
    library = Tree(tmp_path / "library").write({"lib.py": "def private_helper(): ...\n"})
    sibling = town.add_worktree(tmp_path / "sibling", "topic").write({"new.py": "def on_the_branch(): ...\n"})
    lab.choose("local", f"[access]\nshared_folders = [{json.dumps(str(library))}]\n")
    # The shim starts in one repository, but the client's first root is another.
    session = lab.session(other, "--jina-api-key", KEY, roots=[town, other])
    wait_until(lambda: lab.status(other))
    assert "built successfully" in session.call("build_vector_index")
    session.call("build_vector_index", workspace=str(sibling))
    assert session.search("automobile").paths == ["garage.py"]
    for foreign in (other, library):
        assert session.search("private", workspace=str(foreign)).hits
        assert lab.vectors(foreign)["model"] == "/no/model/here"
    assert service.has_seen("on_the_branch")
    assert not service.has_seen("private")
    assert {(request.path, request.key) for request in service.requests} == {("/jina/v1/embeddings", KEY)}


def test_a_key_flag_ends_with_its_session(lab, service, town):
    lab.choose("local")
    flagged, plain = lab.session(town, "--workspace", town, "--openai-api-key", KEY), lab.session(town)
    flagged.call("build_vector_index")
    assert plain.search("automobile").paths == ["garage.py"]
    flagged.close()
    wait_until(lambda: lab.vectors(town)["model"] == "/no/model/here")
    town.write({"later.py": "def afterwards(): ...\n"})
    assert plain.search("afterwards").names == ["afterwards"]
    assert not service.has_seen("afterwards")


def test_a_flag_does_not_cover_all_of_a_dotfiles_repository(lab, service):
    home = Tree(lab.home).commit({"a/a.py": "def chosen(): ...\n", "b/b.py": "def private(): ...\n"})
    lab.choose("local")
    lab.session(home / "a", "--jina-api-key", KEY).call("build_vector_index")
    assert lab.session(home / "b").search("private").hits
    assert service.has_seen("chosen")
    assert not service.has_seen("private")


def test_other_keys_and_a_repositorys_files_are_no_consent(lab, service, town):
    lab.choose("local")
    town.write({".warmdex.toml": f'[embedding]\nprovider = "compatible"\nurl = "{service.origin}"\n'})
    session = lab.session(town, "--jina-api-key", " ", "--openai-api-key=", env={"JINA_API_KEY": KEY})
    answers = [
        session.search("park"),
        session.search("park", api_key=KEY),
        session.call("vector_index_status"),
        session.refused("build_vector_index", api_key=KEY, model="jina-embeddings-v3"),
    ]
    for answer in answers:
        assert 'To opt in, set `provider = "jina"`' in answer
        assert "--jina-api-key" in answer
    assert "To opt in" not in session.search("park")
    assert not service.requests


def test_turning_vectors_off_beats_the_config_and_the_flag(machine, service, town):
    machine.configure(f'[embedding]\nprovider = "jina"\njina_url = "{service.origin}"\n')
    session = machine.session(town, "--jina-api-key", KEY)
    assert session.search("park", api_key=KEY).hits
    assert "turned off" in session.refused("build_vector_index")
    assert "State: off" in session.call("vector_index_status")
    assert not service.requests


def test_nothing_is_sent_while_an_embedding_setting_is_misspelt(lab, service, town):
    lab.choose("jina", api_key=KEY, jina_address="http://localhost:1")
    assert "`embedding.jina_address` is not a setting" in lab.session(town, "--jina-api-key", KEY).search("park")
    assert not service.requests


@pytest.mark.parametrize("slip", ["[embeding]\nprovider = 'off'\n", "[search]\nprovider = 'off'\n"])
def test_a_flag_sends_nothing_while_an_embedding_setting_is_outside_its_table(lab, service, town, slip):
    lab.choose("local", slip)
    session = lab.session(town, "--jina-api-key", KEY)
    assert "is not a setting here" in session.search("park")
    assert lab.vectors(town)["model"] == "/no/model/here"
    assert not service.requests


def test_nothing_is_indexed_or_sent_while_the_access_settings_have_a_fault(lab, service, town):
    lab.choose("compatible")
    session = lab.session(town)
    session.call("build_vector_index")
    town.write({".warmdex.toml": "[access]\nforbidden_folders = [secret]\n"})
    town.write({"secret/plans.py": "def private_plan(): ...\n"})
    assert "line 2" in session.refused("build_vector_index")
    status = lab.status(town)
    assert (status["state"], status["vectors"]["state"]) == ("failed", "off")
    town.write({".warmdex.toml": "[access]\nforbidden_folders = ['secret']\n"})
    assert "built successfully" in session.call("build_vector_index")
    assert not service.has_seen("private_plan")


def test_the_argument_beats_the_flag_which_beats_the_variable(lab, service, town):
    lab.choose("jina")
    assert "key for Jina is required" in lab.session(town).refused("build_vector_index")
    session = lab.session(town, env={"JINA_API_KEY": "variable", "OPENAI_API_KEY": "another-vendor"})
    session.call("build_vector_index")
    assert service.requests[-1].key == "variable"
    session = lab.session(town, "--jina-api-key", "flag")
    for argument, expected in (("", "flag"), ("argument", "argument"), ("", "flag")):
        assert session.search("automobile", api_key=argument).paths == ["garage.py"]
        assert service.requests[-1].key == expected


def test_a_server_of_ones_own_gets_no_vendors_key(lab, service, town):
    lab.choose("compatible")
    lab.session(town, "--jina-api-key", KEY, env={"OPENAI_API_KEY": KEY}).call("build_vector_index")
    assert {(request.path, request.key) for request in service.requests} == {("/v1/embeddings", "")}


def test_ignored_files_and_likely_secrets_are_never_sent(lab, service, town):
    town.git("config", "user.name", "hunter2")
    town.write({".gitignore": "local.py\n", ".warmdexignore": "notes.md\n"})
    town.write(dict.fromkeys(["local.py", "notes.md", ".env", "secrets.yaml"], "password = 'hunter2'\n"))
    town.write({"deploy.py": f"hunter2 = '''-----BEGIN PRIVATE KEY-----\n{'A' * 64}\n'''\n"})
    lab.choose("compatible")
    lab.session(town).call("build_vector_index", file_patterns=["*", ".env", ".git/config", "local.py"])
    assert service.has_seen("park")
    assert not service.has_seen("hunter2")


def test_hidden_files_are_not_sent_where_they_are_forbidden(lab, service, town):
    town.write({".warmdex.toml": "[access]\nhidden_files = false\n", ".tools/run.py": "def private(): ...\n"})
    lab.choose("compatible")
    assert "Total chunks: 2" in lab.session(town).call("build_vector_index")
    assert not service.has_seen("private")


def test_keys_reach_no_reply_status_log_or_store(lab, service, town):
    lab.choose("jina")
    session, said = lab.session(town, "--debug"), []
    for status, padding in ((401, 0), (400, 0), (400, 190), (503, 0)):
        message = f"{'x' * padding} Bad key {KEY}, that is {KEY[:7]}***{KEY[-4:]}"
        service.intercept = lambda _, failure=(status, {"detail": message}): failure
        said += [session.refused("build_vector_index", api_key=KEY), session.search("park", api_key=KEY)]
        said += [session.call("vector_index_status"), json.dumps(lab.status())]
        assert f"HTTP {status}" in said[-1]
    said.append(session.refused("build_vector_index", api_key=f"{KEY}\nété"))
    service.release()
    said.append(session.call("build_vector_index", api_key=KEY))
    for piece in (KEY[5:12], KEY[-4:]):
        assert piece not in "".join(said)
        assert piece.encode() not in lab.written()


def test_a_redirect_carries_nothing_elsewhere(lab, service, town):
    elsewhere = Service()
    service.intercept = lambda it: None if it.is_probe else (307, {}, {"Location": f"{elsewhere.origin}/v1/embeddings"})
    lab.choose("openai", api_key=KEY)
    answer = lab.session(town).refused("build_vector_index")
    elsewhere.close()
    assert "redirects (HTTP 307)" in answer
    assert not elsewhere.requests
