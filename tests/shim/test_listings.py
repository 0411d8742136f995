"""The rules that every tool's listing keeps to, whichever tools there are."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from warmdex.setup.hook import PLUGIN_TOOL_PREFIX
from warmdex.tools.generate import generated_files
from warmdex.tools.registry import manifest
from warmdex.tools.reply import estimate_tokens

ALWAYS_LOADED = {"explore", "find_symbol", "view_code", "find_references", "impact"}
CORE = {*ALWAYS_LOADED, "semantic_search"}
TOOLS = manifest()["tools"]
NAMES = [tool["name"] for tool in TOOLS]

each_tool = pytest.mark.parametrize("tool", TOOLS, ids=NAMES)


@each_tool
def test_names_and_schemas_are_ones_that_model_apis_accept(tool):
    schema = tool["inputSchema"]
    assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", f"mcp__warmdex__{tool['name']}")
    assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in schema["properties"])
    assert len(f"{PLUGIN_TOOL_PREFIX}{tool['name']}") <= 64
    Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert not schema.keys() & {"anyOf", "oneOf", "allOf"}
    assert "$ref" not in str(schema)
    assert set(schema["required"]) <= schema["properties"].keys()
    assert "outputSchema" not in tool
    for details in schema["properties"].values():
        assert "type" in details
        if "default" in details:
            Draft202012Validator(details).validate(details["default"])


@each_tool
def test_a_description_is_short_and_says_when_to_prefer_its_tool(tool):
    assert len(tool["description"]) <= 1024
    assert re.search(r"\b(prefer|use|instead|rather than|before)\b", tool["description"], re.IGNORECASE)


@each_tool
def test_no_tool_needs_a_project_named_first(tool):
    assert "workspace" in tool["inputSchema"]["properties"]
    assert "workspace" not in tool["inputSchema"]["required"]


def test_the_instructions_are_three_lines_that_name_the_main_tools_with_explore_first(session):
    instructions = session.opening["result"]["instructions"]
    assert len(instructions.splitlines()) == 3
    assert min(ALWAYS_LOADED, key=instructions.index) == "explore"


def test_only_the_main_tools_are_always_loaded(session):
    always = {tool["name"]: tool["_meta"]["anthropic/alwaysLoad"] for tool in session.tools()}
    assert always == {name: name in ALWAYS_LOADED for name in NAMES}


def test_each_request_carries_at_most_1500_tokens_even_with_the_plugins_long_names(session):
    tools = [it | {"name": PLUGIN_TOOL_PREFIX + it["name"]} for it in session.tools()]
    loaded = [
        {"name": it["name"], "description": it["description"], "input_schema": it["inputSchema"]}
        for it in tools
        if it["_meta"]["anthropic/alwaysLoad"]
    ]
    deferred = [it["name"] for it in tools if not it["_meta"]["anthropic/alwaysLoad"]]
    texts = [session.opening["result"]["instructions"], json.dumps(loaded, separators=(",", ":")), *deferred]
    assert estimate_tokens("\n".join(texts)) <= 1500


def test_flags_narrow_the_list(shared, tree):
    assert {tool["name"] for tool in shared.session(tree, "--tools", "core").tools()} == CORE
    assert shared.session(tree, "--read-only").tools() == [it for it in TOOLS if it["annotations"]["readOnlyHint"]]


@pytest.mark.parametrize("path", generated_files())
def test_generated_files_are_up_to_date(path):
    assert Path(__file__).parents[2].joinpath(path).read_text() == generated_files()[path], "run scripts/generate"


def test_answers_and_refusals_keep_to_the_clients_token_limit(shared, tree):
    source = "def handler():\n" + "    handler(1234, 'some words')\n" * 300
    tree.write({f"app/module_{number}.py": source for number in range(60)})
    session = shared.session(tree, env={"MAX_MCP_OUTPUT_TOKENS": "400"})
    assert session.symbol("handler").next_offset
    for tool in (tool for tool in TOOLS if tool["annotations"]["readOnlyHint"]):
        required = tool["inputSchema"]["required"]
        for arguments in (
            {name: "app/module_0.py" if "path" in name else "handler" for name in required},
            dict.fromkeys(required, "no/such thing, " * 60) | {"workspace": "missing/" * 400},
        ):
            answer = session.finish(session.start(tool["name"], **arguments))
            assert estimate_tokens(answer) <= 400, (tool["name"], answer[:200])
