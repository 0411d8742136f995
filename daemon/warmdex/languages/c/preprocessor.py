"""Finds the text that would derail the parser, which neither expands macros nor chooses among `#if` branches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from warmdex.languages.language import groups_matched
from warmdex.model.span import Span

_PARTS = {
    b"arguments": rb"\((?:[^()/;]++|/\*[^*]*+\*/|\((?:[^()/;]++|\([^()/;]*+\))*+\))*+\)",
    b"no_code": rb"(?:\s++|#(?:.*\\\n)*+.*|//.*|/\*(?s:.{0,5000}?)\*/)*+",
    b"comments": rb"(?:\s++|//.*|/\*(?s:.{0,5000}?)\*/)*+",
    b"line": rb"(?<!\S)[A-Z]++_[A-Z\d_]*+(?=[ \t]*+(?:\n|/[/*]))",
    b"only_macro": rb"[A-Z]++_[A-Z\d_]*+(?:\(\w*+\))?(?=\s*+\})",
    b"export": rb"([A-Z][A-Z\d_]++(?:\([^()\n]*+\))?)(?= \w+(?: final)?\s*(?:\{|:[^:]))",
    b"macro": rb"[A-Z][A-Z\d_]++\b",
    b"modifiers": rb"(?:(?:static|inline|extern|virtual|friend|explicit|constexpr|mutable) ++)*+",
    b"qualifiers": rb"(?:(?:const|volatile|signed|unsigned|struct|union|enum|class|typename) ++)*+",
    b"built_in": rb"(?:void|bool|char|short|int|long|float|double|signed|unsigned|auto)\b",
    b"type": rb"(?!(?:return|else|case|do|new|delete|throw|typedef|using|operator|template|co_\w+)\b)"
    rb"[\w:]++(?:<[^;(){}\n]{1,200}>(?:::\w++)?)?[ *&]++",
}


def _pattern(*alternatives: bytes) -> re.Pattern[bytes]:
    """Each alternative starts with a plain character, which lets the search skip to those. Its groups are blanked."""
    return re.compile(b"|".join(alternatives) % _PARTS)


_MACROS = _pattern(
    # `COMMON_FIELDS` on a line of its own, unless it may be a return type or an enum's last member
    rb";%(comments)s(%(line)s(?:%(comments)s%(line)s)*)(?!\s*\w+\()",
    rb"\{%(comments)s(%(line)s(?:%(comments)s%(line)s)+|%(line)s(?!%(comments)s[,=}]))",
    rb"struct \w++\s*+\{%(comments)s(%(only_macro)s)|union \w++\s*+\{%(comments)s(%(only_macro)s)",
    # `ERROR_LIST(X)`, between the `#define` and the `#undef` of `X`
    rb"\n[ \t]*+(%(macro)s\(\w++\)\s*+#[ \t]*undef \w++)",
    # `class API_EXPORT Name {`
    rb"class %(export)s|struct %(export)s|class (%(macro)s)(?= \w++;)",
    # `typedef int (WINAPI *name)(`
    rb"\(([A-Z][A-Z_]+)(?= ?\* ?\w+\)\s*\()",
    # `UNUSED(static int size(void)) {`
    rb"\n(%(macro)s\()(?:\w++[ *]++){1,6}\w++%(arguments)s(\))(?=\s*[{;])",
    # `DEFINE_SHOW(size)` at the margin and without a semicolon, which would become the type of the next definition.
    # A name in lower case may be a function's, with its return type on the line before.
    rb"\n(?:(?<![^;})/\n]\n)|(?<=#endif\n)|(?<!\\\n)(?=[A-Z\d_]+\())(?!__attribute|__declspec)(\w++%(arguments)s)"
    # It is no return type itself, and a declaration follows rather than a body.
    rb"(?!\s?\w++%(arguments)s\s*[{;])(?=%(no_code)s(?<=\n)\w)",
    # `API_EXPORT int size(`
    rb"\n[ \t]*+(?:template ?<[^<>\n]*+> )?%(modifiers)s((?:%(macro)s ++)+)(?=~|%(built_in)s|operator (?!new|delete)\w"
    rb"|(?:static|inline|extern|virtual|friend|explicit|constexpr|typedef|struct|union|enum|class|template)\b"
    rb"|%(qualifiers)s(?!%(macro)s)%(type)s[\w:]++ ?[(;=]|\w++%(arguments)s(?: noexcept)?\s*:[^:])",
    # `BOOL WINAPI handler(`
    rb"\n%(modifiers)s%(qualifiers)s%(type)s(%(macro)s)(?=[ *]++\w++\()",
)
# The annotations of the Linux kernel and the BSDs. By their form alone they could be types or variables.
_ANNOTATIONS = _pattern(
    rb" (__(?:(?:aligned|acquires|releases|must_hold|printf|counted_by|section)%(arguments)s"
    rb"|(?:(?:net_|mem)?(?:init|exit)(?:data|const)?|user|iomem|rcu|percpu|force|bitwise|must_check|always_inline"
    rb"|(?:maybe_|always_)?unused|used|read_mostly|ro_after_init|packed|weak|cold|sched|noreturn|pure|dead)\b(?!\()) *)"
)
_CPP_MACROS = _pattern(
    # `int size_ GUARDED_BY(mutex_);`
    rb"\n[ \t]*+%(modifiers)s%(qualifiers)s(?!%(macro)s)%(type)s(?:const ++)?+(?!%(built_in)s)\w++(?:\[[^]\n]*\])?"
    rb"\s++(%(macro)s(?:%(arguments)s)?)(?=\s*[;={])",
    # `void flush() const LOCKS_REQUIRED(mutex_);`
    rb"\n[ \t]*+(?:%(type)s){0,5}(?!(?:if|for|while|switch|return|else)\b)[\w:~]++%(arguments)s"
    rb"(?: const| noexcept| override)*+((?:\s++(?<!\n)%(macro)s(?:%(arguments)s)?)++)(?=\s*[;={]| override| :)",
    # `template <typename T, ENABLE_IF(is_small<T>)>`
    rb"(,\s*+%(macro)s%(arguments)s)(?=>\n)",
    # `if CONSTEXPR (`
    rb"if (%(macro)s)(?= \()",
    # `LIBRARY_BEGIN_NAMESPACE` at the margin
    rb"\n((?:[A-Z\d]++_)*?(?:BEGIN|END)_[A-Z\d_]++|[A-Z\d_]+_(?:BEGIN|END))(?=[ \t]*(?:\n|//))",
)

_LONG_DEFINE = re.compile(rb"#[ \t]*define(?:.*\\\n)++")
_COMMENT_OR_STRING = re.compile(rb'"(?:\\.|[^"\\\n])*+"|(/\*(?s:.*?)\*/)')
_LINE_WITHOUT_BACKSLASH = re.compile(rb"(?:[^\\\n]|\\(?!\n))++")

_MAY_SPLIT = re.compile(rb"#[ \t]*(?:if(?!ndef)|el|undef)|\n[ \t]+\w.*,.*\n#[ \t]*define|\{\n#[ \t]*define")
_OPENS_LIST = re.compile(rb"(?:\benum(?:\s+\w+)*|=)\s*\{\Z")
_NOT_CODE = re.compile(
    rb"//.*|/\*(?s:.*?)(?:\*/|\Z)"
    rb"""|R"(\w*)\((?s:.*?)(?:\)\1"|\Z)|"(?:\\(?s:.)|[^"\\\n])*+"|'(?:\\.{1,9}?|[^'\\\n])'"""
    rb"""|#[ \t]*+(?P<directive>if|el|endif|)(?:/\*(?s:.*?)(?:\*/|\Z)|\\\n|"(?:\\.|[^"\\\n])*+"|//.*|.)*+"""
)
_NEVER = re.compile(rb"#\s*if\s+0\b")
_ELSE = re.compile(rb"\s*else\b")
_ENDS_OF_STATEMENTS = (b"", b";", b"{", b"}", b":")


def misleading_in_c(source: bytes) -> list[Span]:
    return _misleading(source, _MACROS, _ANNOTATIONS)


def misleading_in_cpp(source: bytes) -> list[Span]:
    return _misleading(source, _MACROS, _CPP_MACROS)


def _misleading(source: bytes, *patterns: re.Pattern[bytes]) -> list[Span]:
    spans = [span for pattern in patterns for span in groups_matched(pattern, source)]
    spans += _comments_in_macros(source)
    if _MAY_SPLIT.search(source):
        spans += _split_statements(source)
    return sorted(spans)


def _comments_in_macros(source: bytes) -> Iterator[Span]:
    """The grammar ends a macro at its first comment, and reads the rest of it as code."""
    for macro in _LONG_DEFINE.finditer(source):
        for found in _COMMENT_OR_STRING.finditer(source, *macro.span()):
            if found[1]:
                yield from (Span(*line.span()) for line in _LINE_WITHOUT_BACKSLASH.finditer(source, *found.span()))


@dataclass(slots=True)
class _Branch:
    directive: Span
    last: bytes  # the last character of code so far, which may stand before the `#if`; a comma at a list's start
    depth: int = 0  # brackets opened, less those closed
    has_code: bool = False
    has_statements: bool = False
    kept: list[Span] = field(default_factory=list)  # the other directives in it, such as `#define`

    def add(self, code: bytes) -> None:
        if code := code.rstrip():
            self.depth += code.count(b"{") + code.count(b"(") - code.count(b"}") - code.count(b")")
            opens_list = code.endswith(b"{") and _OPENS_LIST.search(code[-80:])
            self.last, self.has_code = b"," if opens_list else code[-1:], True
            self.has_statements |= b";" in code

    @property
    def is_fragment(self) -> bool:
        """Whether it is only a piece of a statement, so that another such branch cannot stand beside it."""
        is_open = self.has_code and not self.has_statements and self.last not in (*_ENDS_OF_STATEMENTS, b",")
        return is_open or self.depth != 0


def _split_statements(source: bytes) -> Iterator[Span]:
    """The grammar takes `#if` only around whole statements. Elsewhere its lines go, and all fragments but one."""
    groups = [[_Branch(Span(0, 0), b"")]]  # the branches of each `#if` that is open, after the file itself
    position = 0
    for found in _NOT_CODE.finditer(source):
        branch, span, directive = groups[-1][-1], Span(*found.span()), found["directive"]
        branch.add(source[position : span.start])
        position = span.end
        if directive is None:
            if not found[0].startswith(b"/"):
                branch.add(b'"')
        elif directive == b"if":
            groups.append([_Branch(span, branch.last)])
        elif not directive and branch.last == b",":
            yield span  # the grammar would lose the rest of the list
        elif not directive or len(groups) == 1:
            branch.kept.append(span)
        elif directive == b"el":
            groups[-1].append(_Branch(span, groups[-2][-1].last))
        else:
            branches = groups.pop()
            yield from _close(source, groups[-1][-1], branches, span)


def _close(source: bytes, outer: _Branch, branches: list[_Branch], endif: Span) -> Iterator[Span]:
    """Yields what must go of one `#if`, and counts what stays towards the branch around it."""
    directives = [*(it.directive for it in branches), endif]
    is_whole = all(it.last in _ENDS_OF_STATEMENTS for it in (outer, *branches)) and not any(it.depth for it in branches)
    if not is_whole or any(_ELSE.match(source, it.end) for it in directives):
        yield from directives
    chosen = next((it for it in branches if it.is_fragment and not _NEVER.match(source, it.directive.start)), None)
    for branch, end in zip(branches, directives[1:], strict=True):
        outer.kept += branch.kept
        if branch.is_fragment and branch is not chosen:
            starts = [branch.directive.end, *(it.end for it in branch.kept)]
            yield from map(Span, starts, [*(it.start for it in branch.kept), end.start])
        elif branch.has_code:
            outer.depth += branch.depth
            outer.last, outer.has_code = branch.last, True
            outer.has_statements |= branch.has_statements
