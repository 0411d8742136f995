"""Rust, as its manifests change. The samples in tests/languages cover the rest."""

from harness.marks import listed
from harness.samples import FOLDER, read_sample


def test_follows_a_change_to_a_manifest_even_a_broken_one(session, tree):
    def use_in_app():
        return listed(session.call("find_references", symbol="send", file_path="shop/src/send.rs"))[
            "app/src/main.rs", 1
        ]

    tree.write(read_sample(FOLDER / "rust/references.txtar").files)
    assert use_in_app() == "import"
    tree.write({"app/Cargo.toml": "[dependencies\n"})
    assert use_in_app() == "uncertain"
