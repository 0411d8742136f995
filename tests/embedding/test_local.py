"""The real model."""

import json

import pytest

from harness import wait_until
from warmdex.config.schema import EmbeddingSettings
from warmdex.embedding import model_files
from warmdex.embedding.local import DEFAULT_MODEL, LocalProvider
from warmdex.embedding.provider import ModelChangedError, Passage

CODE = {
    "a.py": "def start_car(car):\n    car.engine.ignite()\n    car.drive()\n",
    "b.py": "def bake_bread(flour):\n    oven.heat(flour)\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMDEX_HOME", str(tmp_path))
    (tmp_path / "store").mkdir()
    files = model_files.find(DEFAULT_MODEL) or model_files.download(DEFAULT_MODEL)
    (tmp_path / "model/1_Pooling").mkdir(parents=True)
    (tmp_path / "model/model.onnx").symlink_to(files.onnx_file)
    (tmp_path / "model/tokenizer.json").symlink_to(files.tokenizer)
    return tmp_path / "model"


def load(folder, **settings):
    provider = LocalProvider(EmbeddingSettings(model=str(folder), **settings))
    return provider, provider.prepare(download=False)


def test_the_default_model_finds_code_by_meaning_alone(vector_machine, tree):
    vector_machine.index(tree.write(CODE))
    answer = vector_machine.session(tree).search("automobile motor")
    assert answer.names == ["start_car"]


def test_many_tests_or_docs_get_vectors_only_when_asked_for_or_when_the_docs_are_the_subject(vector_machine, tree):
    def total():
        vector_machine.index(tree, until="text")
        return wait_until(lambda: vector_machine.status(tree)["vectors"]["total"])

    def functions(count):
        return "".join(f"def f{number}(): return {'it.cart + ' * 15}0\n" for number in range(count))

    vector_machine.configure("[embedding]\nbuild_wait_seconds = 0.1")
    vector_machine.cli("pause")
    tree.write(CODE | {"test_a.py": functions(1000)})
    assert total() == 1002
    tree.write({"test_b.py": functions(1), "guide.md": "".join(f"# T{it}\n\nText.\n\n" for it in range(1100))})
    assert total() == 2 + 1100
    tree.write({"c.py": functions(1100)})
    assert total() == 2 + 1100
    vector_machine.session(tree).call("build_vector_index", file_patterns=["*"])
    assert total() == 2 + 1100 + 1100 + 1001


def test_many_short_definitions_get_no_vectors_and_do_not_stand_in_for_those_that_should(vector_machine, tree):
    def counts():
        status = vector_machine.status(tree)["vectors"]
        return status["done"], status["total"], status["skipped"]

    def shop(call):
        return f"def open_shop(): pass\ndef close_shop(): pass\ndef work(it): return {f'it.{call}() + ' * 10}0\n"

    vector_machine.index(tree.write({"shop.py": shop("bake_bread"), "faq.md": "# Illness\n\nSee a physician.\n"}))
    assert counts() == (4, 4, 0)
    getters = "".join(f"def get_{number}(self): return self.value\n" for number in range(1000))
    vector_machine.index(tree.write({"shop.py": shop("start_car_engine"), "getters.py": getters}))
    assert counts() == (2, 2, 1002)
    session = vector_machine.session(tree)
    assert session.search("automobile motor").names[0] == "work"
    # The getters match by a word, and the ranker must not wait for their vectors.
    assert "meaning" in session.search("value of a sick doctor", explain=True)
    assert "Skipped chunks: 1002" in session.call("vector_index_status")
    assert "2 of 2 chunks, 1002 more skipped" in vector_machine.cli("status").stdout


@pytest.mark.parametrize("model", ["nobody/no-such-model", "/no/such/folder"])
def test_a_missing_model_leaves_text_search_working(lab, tree, model):
    lab.choose("local", model=model)
    assert "could not be loaded" in lab.cli("index", "--workspace", tree.write(CODE), code=2).stderr
    answer = lab.session(tree).search("bread")
    assert answer.names == ["bake_bread"]
    assert f"searched by text only, since the model {model} could not be loaded" in answer


def test_a_call_cannot_name_a_models_folder(lab, tree):
    lab.choose("local")
    assert "Only the user's config" in lab.session(tree).refused("build_vector_index", model=str(tree))


def test_a_models_own_pooling_and_prefixes_hold_unless_the_user_sets_others(folder):
    plain, plain_name = load(folder)
    configured, configured_name = load(folder, pooling="cls", query_prefix="ask ", passage_prefix="tell ")
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    prompts = {"prompts": {"query": "ask ", "document": "tell "}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    declared, declared_name = load(folder)
    overridden, overridden_name = load(folder, pooling="mean", query_prefix="", passage_prefix="")
    assert declared_name == configured_name != plain_name
    assert overridden_name != declared_name
    assert (declared.embed_query("car") == configured.embed_query("car")).all()
    assert (overridden.embed_query("car") == plain.embed_query("car")).all()
    assert declared.embed_query("car") @ plain.embed_query("ask car") < 0.9
    try:
        [in_bulk] = declared.embed_passages([Passage("a.py", "b", "c")])
    finally:
        declared.close()
    assert in_bulk @ load(folder, query_prefix="tell a: b. ")[0].embed_query("c") == pytest.approx(1, abs=1e-4)


def test_a_network_that_is_replaced_on_disk_embeds_nothing_under_the_old_name(folder):
    provider, _ = load(folder)
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").write_bytes(b"another")
    with pytest.raises(ModelChangedError):
        provider.embed_passages([Passage("a.py", "b", "c")])


def test_a_models_name_follows_its_file(folder):
    name = load(folder)[1]
    assert load(folder)[1] == name
    model = (folder / "model.onnx").read_bytes()
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").write_bytes(model + b"\x32\x01x")  # the same graph, with a doc string
    assert load(folder)[1] != name
