"""The import aliases in the settings of bundlers, test runners and frameworks.

Those settings are programs, and are not run. Only aliases that are spelled out in an object or an array are read.
"""

import re
from collections.abc import Collection, Iterator
from posixpath import basename, dirname

Aliases = dict[str, list[str]]  # as `paths` in a tsconfig, from the folder of the settings

_FILE = re.compile(
    r"(astro|babel|craco|electron\.vite|jest|next|nuxt|rollup|rsbuild|rspack|svelte|vite|vitest|vue|webpack)"
    r"(\.[\w-]+)+\.([cm]?[jt]s|json)|\.babelrc(\.js(on)?)?|package\.json"
)
# What a framework provides without being told.
_BUILT_IN: dict[str, Aliases] = {
    "nuxt": {"~/*": ["app/*", "*", "src/*"], "@/*": ["app/*", "*", "src/*"], "~~/*": ["*"], "@@/*": ["*"]},
    "svelte": {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]},
    "vue": {"@/*": ["src/*"]},
}
_MAX_LENGTH = 100_000
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
_TOKEN = re.compile(rf"//.*|/\*(?s:.*?)(?:\*/|\Z)|({_STRING}|/\^(?:[^/\\\n]|\\.)*+/|[\w$]+|\S)")
_TABLES = ("alias", "aliases", "entries", "moduleNameMapper")
_ROOT = re.compile(r"^(<rootDir>|\$\{[^}]*\})?/*")
_GROUP = re.compile(r"\(\.[*+]\)")


def settings_files(paths: Collection[str]) -> dict[str, list[str]]:
    """The files that may set aliases, by folder."""
    found: dict[str, list[str]] = {}
    for path in sorted(it for it in paths if _FILE.fullmatch(it, it.rfind("/") + 1)):
        found.setdefault(dirname(path), []).append(path)
    return found


def aliases_in(path: str, text: str) -> Aliases:
    found = dict(_BUILT_IN.get(basename(path).partition(".")[0], {}))
    if len(text) > _MAX_LENGTH or not any(name in text for name in _TABLES):
        return found
    tokens = [token for token in _TOKEN.findall(text) if token]
    for key, value in _entries(tokens):
        # As in `path.resolve(__dirname, "src", "shop")`
        if target := "/".join(_unquoted(token) for token in value if token[0] in "'\"`"):
            found |= _patterns(key, _ROOT.sub("", target) or ".")
    return found


def _entries(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each alias with the tokens of its target, from `{ a: b }` or `[{ find: a, replacement: b }]`."""
    position = 0
    while position < len(tokens):
        name, *following = tokens[position : position + 3]
        position += 1
        if _unquoted(name) not in _TABLES or len(following) < 2 or following[0] not in (":", "="):
            continue
        if following[1] in ("{", "["):
            items, position = _items(tokens, position + 2)
            for item in items:
                if item[0] == "{":
                    fields = {_unquoted(field[0]): field[2:] for field in _items(item, 1)[0]}
                    if fields.get("find"):
                        yield fields["find"][0], fields.get("replacement", [])
                elif item[1:2] == [":"]:
                    yield item[0], item[2:]


def _items(tokens: list[str], start: int) -> tuple[list[list[str]], int]:
    """What commas separate, from here to the closing bracket, and where that is."""
    items: list[list[str]] = [[]]
    depth, position = 0, start
    for position in range(start, len(tokens)):
        token = tokens[position]
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            break
        if token == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item], position


def _patterns(key: str, target: str) -> Aliases:
    name = key[1:-1] if key.startswith("/^") else _unquoted(key)
    if name.startswith("^") or _GROUP.search(name):  # a regular expression
        pattern = _GROUP.sub("*", name.removeprefix("^").removesuffix("$")).replace("\\", "")
        if "*" in pattern or name.endswith("$"):
            return {pattern: [re.sub(r"\$1|\\+1", "*", target)]}
        name = pattern
    elif name.endswith("$") and len(name) > 1:  # webpack's exact match
        return {name[:-1]: [target]}
    name, target = name.removesuffix("*").rstrip("/"), target.removesuffix("*").rstrip("/")
    return {name: [target], f"{name}/*": [f"{target or '.'}/*"]}


def _unquoted(token: str) -> str:
    return token.strip("'\"`")
