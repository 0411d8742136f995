"""Resources and prompts."""

import re

import pytest


@pytest.fixture(params=["open", "discover"])
def session(request, shared, tree):
    tree.write({"cart.py": "def total():\n    return 1\n", "shop.py": "from cart import total\n\ntotal()\n"})
    return getattr(shared.spawn(tree), request.param)()


def test_each_resource_reads_as_its_tool_answers(session, tree):
    uris = [resource["uri"] for resource in session.request("resources/list")["result"]["resources"]]
    texts = {uri: session.request("resources/read", {"uri": uri})["result"]["contents"][0]["text"] for uri in uris}
    assert f"Workspace Path: {tree}" in texts["warmdex://status"]
    assert "def total()" in texts["warmdex://map"]
    assert "Use one of: warmdex://map" in session.request("resources/read", {"uri": "file:///x"})["error"]["message"]


def test_a_prompt_takes_its_argument_as_text_and_names_only_real_tools(session):
    tools = {tool["name"] for tool in session.tools()}
    for prompt in session.request("prompts/list")["result"]["prompts"]:
        arguments = {prompt["arguments"][0]["name"]: "{0.x} {base}"}
        result = session.request("prompts/get", {"name": prompt["name"], "arguments": arguments})["result"]
        text = result["messages"][0]["content"]["text"]
        assert "{0.x} {base}" in text
        assert set(re.findall(r"[Cc]all (\w+)", text)) <= tools
    assert "`feature`" in session.request("prompts/get", {"name": "explore_feature"})["error"]["message"]
