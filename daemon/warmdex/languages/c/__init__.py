"""C and C++."""

import re
from dataclasses import replace

from warmdex.languages.language import Language

_DECLARATORS = {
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
_MACROS = re.compile(
    # `COMMON_FIELDS` on a line of its own, unless it may be a return type or an enum's last member
    rb";(?:\s*/\*.*\*/)?(%(line)s+)(?!\s*\w+\()|\{(%(line)s{2,})|\{(%(line)s)(?!\s*[,=}/])"
    # `class API_EXPORT Name {`
    rb"|class %(export)s|struct %(export)s"
    # `typedef int (WINAPI *name)(`
    rb"|\(([A-Z][A-Z_]+)(?= ?\* ?\w+\)\s*\()|%(call)s"
    % {b"line": _MACRO_LINE, b"export": _MACRO_EXPORT, b"call": _MACRO_CALL}
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*(?:include|import)[ \t]*["<]([^">\n]{1,300})[">]', re.MULTILINE)
_WRAPPERS = ("declaration", "field_declaration", "type_definition")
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

_C = Language(
    name="c",
    suffixes=(".c", ".h"),
    dialects={"cpp": _ONLY_IN_CPP},
    wrappers=_WRAPPERS,
    name_inside=_DECLARATORS,
    misleading=_MACROS,
    has_text_macros=True,
    unparsed_nodes=("preproc_arg",),
    semicolons=True,
    has_bang_docs=True,
    include=_INCLUDE,
)
_CPP = replace(
    _C,
    name="cpp",
    aliases=("c++",),
    suffixes=(".cc", ".cpp", ".cxx", ".c++", ".cppm", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"),
    dialects={},
    queries=("cpp.scm", "outline.scm"),
    wrappers=(*_WRAPPERS, "friend_declaration", "linkage_specification", "template_declaration"),
    name_inside=_DECLARATORS | {"reference_declarator": ""},
)

LANGUAGES = [_C, _CPP]
