"""The strings that name a method, a property or a function, and what some functions of libraries are known to do."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.language import words
from warmdex.languages.nodes import parts
from warmdex.languages.php.names import Names
from warmdex.languages.php.vocabulary import FUNCTION, PROPERTY
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    Member,
    TypeOf,
    last_name,
    split,
    unwind,
)

# The position of the callback that each function takes, and of the array whose items it passes to that
CALLBACKS = {
    "array_map": (0, 1),
    **dict.fromkeys(words("array_all array_any array_filter array_find array_walk uasort usort"), (1, 0)),
    **dict.fromkeys(words("array_reduce preg_replace_callback uksort"), (1, None)),
    **dict.fromkeys(words("call_user_func call_user_func_array function_exists is_callable"), (0, None)),
    **dict.fromkeys(words("register_shutdown_function set_error_handler set_exception_handler"), (0, None)),
    **dict.fromkeys(words("ob_start spl_autoload_register"), (0, None)),
    **dict.fromkeys(words("add_action add_filter add_shortcode remove_action remove_filter"), (1, None)),  # WordPress
}
_ITEM_FUNCTIONS = words("array_find array_first array_last array_pop array_shift current end next prev reset")
_VIEW_FUNCTIONS = words("array_filter array_reverse array_slice array_unique array_values iterator_to_array")
_MOCK_FACTORIES = words("createConfiguredMock createMock createPartialMock createStub getMockForAbstractClass")

_NAME = re.compile(r"[^\W\d]\w*")
_CLASS = re.compile(rb"\\{0,2}[A-Z]\w*(?:\\{1,2}[A-Z]\w*)+")
_QUALIFIED = re.compile(r"\\?[^\W\d]\w*(?:\\[^\W\d]\w*)*")


def function_result(name: str, passed: Sequence[Expression]) -> Expression | None:
    """What a standard function returns, if that comes from its first argument."""
    if passed and name in _ITEM_FUNCTIONS:
        return ItemOf(passed[0])
    return passed[0] if passed and name in _VIEW_FUNCTIONS else None


def method_result(name: str, receiver: Expression, passed: Sequence[Expression]) -> Expression | None:
    """A mock of PHPUnit passes for the class that it mocks."""
    if passed and name in _MOCK_FACTORIES:
        return InstanceOf(TypeOf(passed[0]))
    return _built_by(receiver) if name in ("getMock", "getMockForAbstractClass") else None


def _built_by(builder: Expression) -> Expression | None:
    """The mock of a chain of calls that starts with `getMockBuilder(Cart::class)`."""
    for step in unwind(builder)[1]:
        if isinstance(step, Call) and last_name(step.of) == "getMockBuilder" and step.arguments:
            return next((InstanceOf(TypeOf(it)) for it in step.arguments.positional), None)
    return None


def content_of(string: Node) -> Node | None:
    """The text of a string that has neither escapes nor variables."""
    inner = parts(string) if string.type in ("string", "encapsed_string") else []
    return inner[0] if len(inner) == 1 and inner[0].type == "string_content" else None


class Strings:
    """Reports the strings that name a definition. Each method takes some nodes, and their values."""

    def __init__(self, facts: Builder, names: Names) -> None:
        self._facts = facts
        self._names = names

    def class_in(self, string: Node) -> Expression | None:
        """The class that a string such as `'Shop\\Cart'` names. Without a namespace, it is taken to be mere text."""
        if not _CLASS.fullmatch(self._facts.source, string.start_byte + 1, string.end_byte - 1):
            return None
        text = self._facts.text(string)[1:-1]
        written = text.replace("\\\\", "\\")
        return self._names.refer(string, "other", written=written, offset=1 + len(text) - len(written), is_full=True)

    def in_array(self, nodes: Sequence[Node], values: Sequence[Expression]) -> Expression | None:
        """The method that `[$cart, 'total']` or `[Cart::class, 'total']` means."""
        if len(nodes) != 2:
            return None
        first = self._facts.text(nodes[0]) if nodes[0].named_child_count < 3 else ""
        is_class = first.endswith(("::class", "__CLASS__")) or (
            isinstance(values[0], Member) and "string" in nodes[0].type
        )
        if is_class or nodes[0].type in ("variable_name", "member_access_expression"):
            return self._member(nodes[1], values[0])
        return None

    def in_function_call(self, name: str, nodes: Sequence[Node], values: Sequence[Expression]) -> None:
        if name in ("method_exists", "property_exists") and nodes[1:]:
            self._member(nodes[1], values[0], PROPERTY if name == "property_exists" else "")
        elif name in CALLBACKS and (position := CALLBACKS[name][0]) < len(nodes):
            self._callable(nodes[position])

    def in_method_call(self, name: str, receiver: Expression, nodes: Sequence[Node]) -> None:
        """The methods that a mock of PHPUnit or Mockery is told about."""
        if nodes and name in ("method", "shouldReceive"):
            mock, last = split(receiver.of) if isinstance(receiver, Call) else (None, "")
            self._member(nodes[0], mock if mock and last == "expects" else receiver)
        elif nodes and name in ("onlyMethods", "setMethods"):
            for element in parts(nodes[0]):
                for string in parts(element):
                    self._member(string, _built_by(receiver) or UNKNOWN)

    def in_attribute(self, name: str, nodes: Sequence[Node], values: Sequence[Expression]) -> None:
        if nodes and name in ("DataProvider", "Depends"):
            self._member(nodes[0], THIS)
        elif nodes[1:] and name in ("CoversMethod", "DataProviderExternal", "DependsExternal"):
            self._member(nodes[1], values[0])

    def _callable(self, string: Node) -> None:
        """Reads `'total'` or `'Shop\\Cart::total'`. A name in a string is always given in full."""
        facts, text = self._facts, self._facts.text(string)[1:-1]
        written, _, method = text.partition("::")
        if string.type not in ("string", "encapsed_string") or not _QUALIFIED.fullmatch(written):
            return
        owner = self._names.refer(string, "other", "" if method else FUNCTION, written=written, offset=1, is_full=True)
        if _NAME.fullmatch(method):
            facts.use(string, "other", owner, name=method, offset=len(written.encode()) + 3)

    def _member(self, string: Node, receiver: Expression, sense: str = "") -> Member | None:
        content = content_of(string)
        if content is None or not _NAME.fullmatch(name := self._facts.text(content)):
            return None
        self._facts.use(content, "other", receiver, senses=(sense,) if sense else ())
        return Member(receiver, name)
