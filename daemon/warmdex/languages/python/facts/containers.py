"""The standard library's containers that hand out their items by a method, such as `dict[str, Cart]`."""

from tree_sitter import Node

from warmdex.languages.python.facts.walk import Walk
from warmdex.model.expressions import FOREIGN, Alternatives, Expression, InstanceOf, ManyOf, Member, Written
from warmdex.model.facts import ITEM

NAMES = frozenset(
    {"ChainMap", "DefaultDict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "WeakKeyDictionary"}
    | {"WeakValueDictionary", "defaultdict", "dict"}
    | {"ContextVar", "LifoQueue", "PriorityQueue", "Queue", "SimpleQueue"}
)


def described(walk: Walk, node: Node, generic: Expression, keys: Alternatives, items: Alternatives) -> Expression:
    """An object that gives these items. Its other members are those of `generic`, which may be the workspace's own."""
    facts = walk.facts
    number = facts.open("type", node)
    facts.scopes[number].bases = [generic]
    getter, lister = walk.signature(node, (), items), walk.signature(node, (), [ManyOf(it) for it in items])
    for name in ("get", "get_nowait", "pop", "setdefault", "values"):
        # The type's own member is unknown for a library's, which keeps the call uncertain for the workspace's methods.
        values = (lister if name == "values" else getter, Member(InstanceOf(generic), name))
        facts.bind(name, values, node.start_byte, into=number, role="alias")
    if tuple(keys) == (FOREIGN,):  # a loop gives keys, which must not be taken for items that have members of their own
        facts.bind(ITEM, items, node.start_byte, into=number)
    return InstanceOf(Written(number))
