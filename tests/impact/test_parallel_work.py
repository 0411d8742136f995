import shutil

import pytest


@pytest.fixture
def sibling(shop, tmp_path):
    return shop.add_worktree(tmp_path / "sibling", "rates")


def notices(answer):
    return [line for line in answer.split("\n") if "parallel work" in line.lower()]


def set_tax(session, divisor):
    source = f"def tax(amount):\n    return amount // {divisor}"
    return session.call("edit_symbol", file_path="prices.py", symbol="tax", new_source=source)


def test_each_edit_tool_and_impact_name_the_worktree_that_changed_the_same_definition(session, shop, sibling):
    sibling.replace("prices.py", "// 5", "// 3")
    expected = [f"Parallel work: {sibling} (rates) has also changed tax."]
    assert notices(session.call("impact", symbols=["tax"])) == expected
    assert notices(session.call("impact", files=["prices.py"])) == expected
    assert notices(set_tax(session, 4)) == expected
    sibling.commit()
    assert notices(session.call("string_replace", file_path="prices.py", old_str="// 4", new_str="// 6")) == expected
    assert notices(session.call("write_file", file_path="prices.py", content="def tax(amount): pass\n")) == expected
    assert notices(session.call("impact")) == expected


def test_a_linked_worktree_hears_of_the_main_one_and_of_a_deletion(shared, shop, sibling):
    (shop / "prices.py").unlink()
    assert notices(set_tax(shared.session(sibling), 4)) == [f"Parallel work: {shop} (main) has also changed tax."]


def test_is_quiet_about_other_definitions_and_equal_versions(session, shop, sibling):
    assert not notices(set_tax(session, 4))
    sibling.replace("prices.py", "// 10", "// 9")
    assert not notices(set_tax(session, 6))
    sibling.replace("prices.py", "// 5", "// 7")
    assert not notices(set_tax(session, 7))


def test_is_quiet_about_a_worktree_that_lags_or_shares_this_ones_commits(shared, session, shop, sibling, tmp_path):
    shop.replace("prices.py", "// 5", "// 4").commit()
    assert not notices(set_tax(session, 6))
    sibling.replace("prices.py", "// 5", "// 3").commit()
    stacked = sibling.add_worktree(tmp_path / "stacked", "on-top")
    shop.git("checkout", ".")
    assert not notices(set_tax(shared.session(stacked), 2))


def test_a_damaged_worktree_never_fails_an_edit(session, shop, sibling):
    sibling.replace("prices.py", "// 5", "// 3")
    (shop / ".git/worktrees/sibling/HEAD").write_text("rubbish")
    assert "Successfully" in set_tax(session, 4)
    shutil.rmtree(sibling)
    assert not notices(set_tax(session, 6))
    assert "// 6" in (shop / "prices.py").read_text()
