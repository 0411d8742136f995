"""What the standard library's generic types hold, and what their methods return."""

from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import ClassWalker
from warmdex.languages.csharp.vocabulary import INDEXED, library_type
from warmdex.languages.language import words
from warmdex.model.expressions import UNKNOWN, Arguments, Call, Expression, ItemOf, ManyOf, Plain, bounded
from warmdex.model.facts import ITEM

ARRAY, SEQUENCE = library_type("Array"), library_type("IEnumerable")
BOOL, INT, STRING = Plain("bool"), Plain("int"), Plain("string")

# A task counts as a collection of its result, which `await` takes out.
_COLLECTIONS = words("""Collection ConcurrentBag ConcurrentQueue HashSet IAsyncEnumerable ICollection IEnumerable IList
    IOrderedEnumerable IQueryable IReadOnlyCollection IReadOnlyList ISet ImmutableArray ImmutableList LinkedList List
    ObservableCollection Queue ReadOnlyCollection ReadOnlySpan SortedSet Span Stack Task ValueTask""")
_DICTIONARIES = words("""ConcurrentDictionary Dictionary IDictionary IReadOnlyDictionary ImmutableDictionary
    SortedDictionary""")
_ITEM_METHODS = words("""Dequeue ElementAt ElementAtOrDefault Find First FirstOrDefault Last LastOrDefault MaxBy MinBy
    Peek Pop Single SingleOrDefault""")
_VIEW_METHODS = words("""AsEnumerable AsQueryable Concat ConfigureAwait Distinct DistinctBy Except Intersect OrderBy
    OrderByDescending Reverse Skip SkipWhile Take TakeWhile ThenBy ThenByDescending Union Where""")
_COPY_METHODS = {"ToArray": ARRAY, "ToHashSet": library_type("HashSet"), "ToList": library_type("List")}
# They pass each item to a function.
_EACH_METHODS = (_ITEM_METHODS | _VIEW_METHODS) | words("""All Any Average Count Exists FindAll FindIndex ForEach
    GroupBy Max Min RemoveAll Select SelectMany Sum ToDictionary ToLookup TrueForAll""")
_RESULTS = {"Equals": BOOL, "GetHashCode": INT, "GetType": library_type("Type"), "ToString": STRING}


class LibraryWalker(ClassWalker):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self.own_names = set[str]()  # the types that the file defines, which hide the library's

    def standard_type(self, node: Node, name: str, arguments: Sequence[Expression]) -> Expression | None:
        """An instance of the library's generic type of this name."""
        if name in self.own_names or not arguments:
            return None
        if name in _COLLECTIONS:
            return ManyOf(arguments[0], library_type(name))
        if name in ("Expression", "Nullable"):
            return arguments[0]
        if name == "Lazy":
            return self.record({"Value": arguments[0]})
        if name == "Func":
            return self.function_type(node, arguments[:-1], arguments[-1])
        if name in ("Action", "Predicate"):
            return self.function_type(node, arguments, UNKNOWN)
        if len(arguments) != 2 or (name != "KeyValuePair" and name not in _DICTIONARIES):
            return None
        key, value = arguments
        pair = self.record({"Key": key, "Value": value})
        if name == "KeyValuePair":
            return pair
        return self.record({ITEM: pair, INDEXED: value, "Keys": _many(key), "Values": _many(value)})

    def item_passed(self, receiver: Expression, method: str) -> Expression | None:
        """What a method of this name passes to its lambda, if it is the library's."""
        return bounded(ItemOf(receiver)) if method in _EACH_METHODS else None

    def standard_result(
        self, receiver: Expression, method: str, arguments: Arguments, types: Sequence[Expression]
    ) -> Expression:
        """What a method of this name returns, if it is the library's."""
        function = (UNKNOWN, *arguments.positional)[-1]
        if method in _ITEM_METHODS:
            return bounded(ItemOf(receiver))
        if method in _VIEW_METHODS or method in _COPY_METHODS:
            return _many(ItemOf(receiver), _COPY_METHODS.get(method, SEQUENCE))
        if method in ("Cast", "OfType") and types:
            return _many(types[0])
        if method == "Select":
            return _many(Call(function))
        if method == "SelectMany" and len(arguments.positional) == 1:
            return _many(ItemOf(Call(function)))
        return bounded(Call(receiver)) if method == "Invoke" else _RESULTS.get(method, UNKNOWN)


def _many(item: Expression, collection: Plain = SEQUENCE) -> Expression:
    return bounded(ManyOf(bounded(item), collection))
