"""The standard library's containers whose items are not simply all alike: mappings, queues, futures and tuples."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from warmdex.languages.python.facts.walk import Walk
from warmdex.model.expressions import (
    FOREIGN,
    Alternatives,
    Applied,
    Expression,
    InstanceOf,
    ManyOf,
    Member,
    Written,
    few,
)
from warmdex.model.facts import AWAITED, ITEM, item_at

WITH_GETTERS = frozenset(
    {"ChainMap", "DefaultDict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "WeakKeyDictionary"}
    | {"WeakValueDictionary", "defaultdict", "dict"}
    | {"ContextVar", "LifoQueue", "PriorityQueue", "Queue", "SimpleQueue"}
)

AWAITABLES = frozenset({"Coroutine", "Future", "Task"})


def with_getters(walk: Walk, node: Node, generic: Expression, keys: Alternatives, items: Alternatives) -> Expression:
    """An object that gives these items. Its other members are those of `generic`, which may be the workspace's own."""
    facts = walk.facts
    with _described(walk, node) as instance:
        facts.scope.bases = [generic]
        getter, lister = walk.signature(node, (), items), walk.signature(node, (), [ManyOf(it) for it in items])
        for name in ("get", "get_nowait", "pop", "setdefault", "values"):
            # A library's own member is unknown, which keeps the call uncertain for the workspace's methods.
            values = (lister if name == "values" else getter, Member(InstanceOf(generic), name))
            facts.bind(name, values, node.start_byte, role="alias")
        if tuple(keys) == (FOREIGN,):  # a loop gives keys, which must not be taken for items if they have members
            facts.bind(ITEM, items, node.start_byte)
    return instance


def awaitable(walk: Walk, node: Node, results: Alternatives) -> Expression:
    with _described(walk, node) as instance:
        walk.facts.bind(AWAITED, results, node.start_byte)
    return instance


def declared_tuple(walk: Walk, node: Node, items: Sequence[Alternatives]) -> Expression:
    with _described(walk, node) as instance:
        _bind_items(walk, node, items, walk.facts.current)
    return instance


def written_tuple(walk: Walk, node: Node, items: Sequence[Alternatives]) -> Expression:
    number = walk.facts.open("type", node)
    _bind_items(walk, node, items, number)
    return InstanceOf(Written(number))


def _bind_items(walk: Walk, node: Node, items: Sequence[Alternatives], into: int) -> None:
    walk.facts.bind(ITEM, few(value for values in items for value in values), node.start_byte, into=into)
    for index, values in enumerate(items):
        walk.facts.bind(item_at(index), values, node.start_byte, into=into)


@contextmanager
def _described(walk: Walk, node: Node) -> Iterator[Expression]:
    """Enters a type without a name, and gives its objects. It is generic in the annotation's type variables."""
    facts, variables = walk.facts, walk.type_variables_in(walk.facts.text(node))
    with facts.inside(facts.open("type", node)) as scope:
        scope.type_parameters = variables
        written = Written(facts.current)
        yield InstanceOf(Applied(written, tuple(map(InstanceOf, variables))) if variables else written)
