"""Resources and prompts. The shim serves both from the manifest: a resource is a tool's reply, a prompt a template."""

from warmdex_shim.manifest import TEMPLATE_KEY, TOOL_KEY
from warmdex_shim.wire import Json


def _resource(name: str, description: str, tool: str) -> Json:
    listing = {"uri": f"warmdex://{name}", "name": name, "description": description, "mimeType": "text/plain"}
    return listing | {"_meta": {TOOL_KEY: tool}}


def _prompt(name: str, description: str, argument: Json, template: str) -> Json:
    return {"name": name, "description": description, "arguments": [argument], "_meta": {TEMPLATE_KEY: template}}


RESOURCES = [
    _resource("map", "The repository's most important files and signatures", "repo_map"),
    _resource("status", "The workspace, its branch, and how far it is indexed", "workspace_info"),
]

PROMPTS = [
    _prompt(
        "explore_feature",
        "Explain how a feature works, from its entry points to its tests",
        {"name": "feature", "description": "The feature or behaviour, in your own words", "required": True},
        """\
Explain how this works in the code: {feature}

Use the warmdex tools, and read no more than you need:
1. Call explore with that description. If it misses, try the words that the code itself would use.
2. Read what it folded or listed with one call of view_code. Follow the names that matter with find_symbol.
3. Call find_references on the central one, to find where the feature is entered from.
4. Call semantic_search with category=test, to see what is promised of it.

Then give the flow from entry point to effect, with a path:line for each step, and say what you did not confirm.""",
    ),
    _prompt(
        "review_change",
        "Review a change, with what it reaches and the tests that cover it",
        {"name": "base", "description": "A git revision to compare with; by default, HEAD", "required": False},
        """\
Review my change. Its base revision, if I gave one: {base}

1. Call impact, with that revision as base if there is one. It lists the changed definitions, their users and tests.
2. Read each changed definition with view_code, and its diff with git.
3. For each whose signature or behaviour changed, call find_references, and check that every caller still holds. \
Look at those under Uncertain too.
4. Call run_tests with affected=true, if that tool is available.

Report the faults first, each with its path:line, then the changed code that no test reaches, then whatever impact \
said it cannot see.""",
    ),
]
