"""Which language a file is in, and the traits of each language that its query cannot state.

The daemon imports this package, so it never imports tree-sitter: only worker processes parse.

A language is a record in `LANGUAGES` and a query, `NAME.scm`, in this folder. A query speaks through its captures:

    @class, @function, ...  a definition of that kind (any `Kind`). Directly in a type, a function becomes a method,
                            and a variable or constant a field; in a function, variables and constants are dropped
    @name                   its name
    @path                   in place of @name, a name that brings its container: `Cart::total`
    @container              a container that is written apart from the name: a Go receiver
    @scope                  no symbol, but what it holds belongs to the type in its @path or @name: a Rust `impl`
    @local                  no symbol, and its variables are local: a closure
    @ignore                 a name that later patterns must not define
    @attribute              part of the definition that follows it, though the grammar keeps it outside
    @continuation           likewise, of the definition before it
    @embedded               code between two brackets that the grammar leaves as tokens, to be parsed in its turn
    @comment                a comment, or something that serves as one
    @_anything              for the query's own predicates

Where several patterns capture the same name, the first in the file wins.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str  # that of its grammar in tree-sitter-language-pack
    suffixes: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()  # as in a shebang, without a version
    queries: tuple[str, ...] = ()  # the query files to join, where `name` alone will not do
    wrappers: tuple[str, ...] = ()  # node types that belong to the span of the one definition they hold
    # Node types to look through on the way from a capture to the name, each with the field to follow ("": last child).
    name_inside: Mapping[str, str] = field(default_factory=dict)
    path_noise: tuple[str, ...] = ()  # parts of a @path that name no container
    misleading: re.Pattern[bytes] | None = None  # its groups match text that is blanked, lest it derail the parser
    semicolons: bool = False  # whether a semicolon just after a definition closes it
    has_text_macros: bool = False  # whether a macro can make the parser misread code without reporting a fault
    capitals_are_constant: bool = False  # for languages that have only this convention


_C_DECLARATORS = {
    "array_declarator": "declarator",
    "function_declarator": "declarator",
    "init_declarator": "declarator",
    "parenthesized_declarator": "",
    "pointer_declarator": "declarator",
}
# Macros in places where the grammar, which cannot expand them, would lose or misplace what is around them.
_MACRO_LINE = rb"(?:\s*\n[ \t]*[A-Z]+_[A-Z\d_]*(?=\n))"
_MACRO_EXPORT = rb"([A-Z][A-Z\d_]+)(?= \w+(?: final)?\s*(?:\{|:[^:]))"
_ARGUMENTS = rb"\((?:[^()/;]++|\((?:[^()/;]++|\([^()/;]*+\))*+\))*+\)"
_NO_CODE = rb"(?:\s++|#(?:.*\\\n)*+.*|//.*|/\*(?s:.{0,5000}?)\*/)*+"
# `DEFINE_SHOW(size)` at the margin and without a semicolon, which would become the type of the next definition.
_MACRO_CALL = (
    # A name in lower case may be a function's, with its return type on the line before.
    rb"\n(?:(?<![^;})/\n]\n)|(?<=#endif\n)|(?<!\\\n)(?=[A-Z\d_]+\())(?!__attribute|__declspec)(\w++%(arguments)s)"
    # It is no return type itself, and a declaration follows rather than a body.
    rb"(?!\s?\w++%(arguments)s\s*[{;])(?=%(no_code)s(?<=\n)\w)" % {b"arguments": _ARGUMENTS, b"no_code": _NO_CODE}
)
# Each alternative starts with a plain character, which lets the search skip to those.
_C_MACROS = re.compile(
    # `COMMON_FIELDS` on a line of its own, unless it may be a return type or an enum's last member
    rb";(?:\s*/\*.*\*/)?(%(line)s+)(?!\s*\w+\()|\{(%(line)s{2,})|\{(%(line)s)(?!\s*[,=}/])"
    # `class API_EXPORT Name {`
    rb"|class %(export)s|struct %(export)s"
    # `typedef int (WINAPI *name)(`
    rb"|\(([A-Z][A-Z_]+)(?= ?\* ?\w+\)\s*\()|%(call)s"
    % {b"line": _MACRO_LINE, b"export": _MACRO_EXPORT, b"call": _MACRO_CALL}
)
_C_WRAPPERS = ("declaration", "field_declaration", "type_definition")
_ECMASCRIPT_NOISE = ("exports", "globalThis", "module", "prototype", "this", "window")
_ECMASCRIPT_WRAPPERS = (
    "ambient_declaration",
    "export_statement",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
)

LANGUAGES: Mapping[str, Language] = {
    language.name: language
    for language in (
        Language(
            name="python",
            suffixes=(".py", ".pyi", ".pyw"),
            file_names=("SConstruct", "SConscript"),
            interpreters=("python", "pypy", "uv"),
            wrappers=("assignment", "decorated_definition"),
            capitals_are_constant=True,
        ),
        Language(
            name="javascript",
            suffixes=(".js", ".jsx", ".mjs", ".cjs"),
            interpreters=("node", "nodejs"),
            queries=("javascript", "ecmascript"),
            wrappers=_ECMASCRIPT_WRAPPERS,
            path_noise=_ECMASCRIPT_NOISE,
            semicolons=True,
        ),
        Language(
            name="typescript",
            suffixes=(".ts", ".mts", ".cts"),
            interpreters=("bun", "deno", "ts-node", "tsx"),
            queries=("typescript", "ecmascript"),
            wrappers=_ECMASCRIPT_WRAPPERS,
            path_noise=_ECMASCRIPT_NOISE,
            semicolons=True,
        ),
        Language(
            name="tsx",
            suffixes=(".tsx",),
            queries=("typescript", "ecmascript"),
            wrappers=_ECMASCRIPT_WRAPPERS,
            path_noise=_ECMASCRIPT_NOISE,
            semicolons=True,
        ),
        Language(name="go", suffixes=(".go",), wrappers=("const_declaration", "type_declaration", "var_declaration")),
        Language(
            name="rust",
            suffixes=(".rs",),
            name_inside={
                "dynamic_type": "trait",
                "generic_type": "type",
                "pointer_type": "type",
                "reference_type": "type",
                "scoped_type_identifier": "name",
            },
        ),
        Language(name="java", suffixes=(".java",), wrappers=("constant_declaration", "field_declaration")),
        Language(
            name="c",
            suffixes=(".c", ".h"),
            wrappers=_C_WRAPPERS,
            name_inside=_C_DECLARATORS,
            misleading=_C_MACROS,
            has_text_macros=True,
            semicolons=True,
        ),
        Language(
            name="cpp",
            suffixes=(".cc", ".cpp", ".cxx", ".c++", ".cppm", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"),
            queries=("cpp", "c"),
            wrappers=(*_C_WRAPPERS, "friend_declaration", "linkage_specification", "template_declaration"),
            name_inside=_C_DECLARATORS | {"reference_declarator": ""},
            misleading=_C_MACROS,
            has_text_macros=True,
            semicolons=True,
        ),
        Language(
            name="csharp",
            suffixes=(".cs", ".csx"),
            wrappers=("event_field_declaration", "field_declaration", "variable_declaration"),
        ),
        Language(
            name="ruby",
            suffixes=(".rb", ".gemspec", ".rake", ".ru"),
            file_names=("Gemfile", "Guardfile", "Podfile", "Rakefile", "Vagrantfile"),
            interpreters=("ruby", "jruby"),
        ),
        Language(
            name="php",
            suffixes=(".php", ".phtml"),
            interpreters=("php",),
            wrappers=("const_declaration", "expression_statement", "property_declaration"),
        ),
        Language(name="kotlin", suffixes=(".kt", ".kts"), interpreters=("kotlin",)),
        Language(name="swift", suffixes=(".swift",), interpreters=("swift",)),
        Language(
            name="scala",
            suffixes=(".scala", ".sbt", ".sc"),
            interpreters=("scala",),
            wrappers=("enum_case_definitions",),
        ),
        Language(
            name="lua",
            suffixes=(".lua",),
            interpreters=("lua", "luajit"),
            wrappers=("variable_declaration",),
            capitals_are_constant=True,
        ),
        Language(
            name="bash",
            suffixes=(".sh", ".bash", ".ksh", ".zsh"),
            file_names=(".bash_profile", ".bashrc", ".profile", ".zshrc", "PKGBUILD"),
            interpreters=("ash", "bash", "dash", "ksh", "sh", "zsh"),
            wrappers=("redirected_statement",),
            capitals_are_constant=True,
        ),
        Language(name="elixir", suffixes=(".ex", ".exs"), interpreters=("elixir",)),
    )
}

PROSE = {
    "markdown": (".md", ".markdown", ".mdx"),
    # Underlined headings are common in plain text.
    "rst": (".rst", ".txt"),
    "asciidoc": (".adoc", ".asciidoc"),
}
_BY_SUFFIX = {suffix: name for name, suffixes in PROSE.items() for suffix in suffixes} | {
    suffix: language.name for language in LANGUAGES.values() for suffix in language.suffixes
}
_BY_FILE_NAME = {name: language.name for language in LANGUAGES.values() for name in language.file_names}
_BY_INTERPRETER = {name: language.name for language in LANGUAGES.values() for name in language.interpreters}

_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*(?:\S*/)?)?([a-z-]+)[\d.]*(?!\S)")
# `extern "C"` is no sign: C headers have it for the sake of their C++ users.
_ONLY_IN_CPP = re.compile(
    rb"\n[ \t]*(?:"
    rb"namespace(?:[ \t]+[\w:]+)?\s*\{"
    rb"|class[ \t]+(?:\w+[ \t]+){0,2}\w+\s*(?:[{;]|:\s*(?:public|protected|private|virtual)\b)"
    rb"|template[ \t]*<"
    rb"|(?:public|protected|private):[ \t]*\n"
    rb"|using[ \t]+(?:namespace[ \t]+[\w:]+;|\w+[ \t]*=|\w+::)"
    rb"|enum[ \t]+class[ \t]"
    rb"|#[ \t]*include[ \t]*<[a-z_]+>"
    rb")"
)


def language_of(path: str) -> str:
    """The language that the file's name implies, or "" if it implies none."""
    name = path[path.rfind("/") + 1 :]
    return _BY_FILE_NAME.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :].lower(), "")


def refine(language: str, source: bytes) -> str:
    """Correct `language_of` by the content: a script's shebang, or C (as a rule a `.h` header) that is C++."""
    if not language and (shebang := _SHEBANG.match(source, 0, 256)):
        return _BY_INTERPRETER.get(shebang[1].decode(), "")
    if language == "c" and _ONLY_IN_CPP.search(b"\n" + source):
        return "cpp"
    return language


def refinements_of(language: str) -> tuple[str, ...]:
    """Every language that `refine` may return for this one."""
    if not language:
        return tuple(_BY_INTERPRETER.values())
    return ("c", "cpp") if language == "c" else (language,)
