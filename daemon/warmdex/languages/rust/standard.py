"""What Rust's standard library does with the workspace's types. The library itself is not read.

Whatever holds values counts as a collection of them: an `Option`, an iterator, a lock, a future. A map is a collection
of entries, and a smart pointer passes for its target.
"""

from collections.abc import Sequence

from warmdex.languages.language import words
from warmdex.languages.rust.vocabulary import FIELD
from warmdex.languages.typed_walker import TypedWalker
from warmdex.model.expressions import (
    UNKNOWN,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    Plain,
    bare_name,
    split,
)
from warmdex.model.facts import DELEGATE, ITEM, plain, sensed

_COLLECTIONS = words("""BinaryHeap Borrow BorrowMut BTreeSet DoubleEndedIterator Drain ExactSizeIterator Future HashSet
    IndexSet IntoIter IntoIterator Iter Iterator IterMut LinkedList Mutex OnceCell OnceLock Option Poll RefCell Result
    RwLock Stream Vec VecDeque Weak""")
_MAPS = words("BTreeMap HashMap IndexMap")
_POINTERS = words("""Arc Box Cow LazyLock ManuallyDrop MutexGuard Peekable Pin Rc Ref RefMut Rev RwLockReadGuard
    RwLockWriteGuard""")
# A smart pointer passes for its target, but without arguments these may be the pointer's own.
POINTER_METHODS = words("as_mut as_ref clone get_mut get_ref")
# The associated types that say what a type of the workspace holds, by trait.
ASSOCIATED = {
    ("Deref", "Target"): DELEGATE,
    ("Future", "Output"): ITEM,
    ("Index", "Output"): ITEM,
    ("IntoIterator", "Item"): ITEM,
    ("Iterator", "Item"): ITEM,
    ("Stream", "Item"): ITEM,
}
_VALUES = "<values>"  # the member of a map's entry that stands for a collection of the map's values

# Methods, by what they return
_ITSELF = words("as_deref as_deref_mut as_mut as_ref by_ref clone into_owned to_mut to_owned")
_AN_ITEM = words("""borrow borrow_mut expect get_or_init get_or_insert get_or_insert_with or_default or_insert
    or_insert_with swap_remove unwrap unwrap_or unwrap_or_default unwrap_or_else""")
_SOME_ITEMS = words("""as_mut_slice as_slice back back_mut chain cloned collect copied cycle drain filter find first
    first_mut front front_mut fuse inspect into_boxed_slice into_iter iter iter_mut last last_mut lock map_err max
    max_by max_by_key min min_by min_by_key next next_back next_if nth ok ok_or ok_or_else or or_else peek peek_mut
    peekable pop pop_back pop_front read replace rev rfind skip skip_while split_off step_by take take_while to_vec
    try_lock upgrade write""")
_SOME_VALUES = words("entry get get_mut into_values values values_mut")
_WHAT_THE_CLOSURE_HOLDS = words("and_then filter_map find_map flat_map map_while")
# Methods whose last argument is a closure that is given items
_GIVING_ITEMS = _WHAT_THE_CLOSURE_HOLDS | words("""all any binary_search_by binary_search_by_key dedup_by dedup_by_key
    filter find for_each inspect is_none_or is_ok_and is_some_and map map_or map_or_else max_by max_by_key min_by
    min_by_key next_if partition partition_point position retain retain_mut rfind rposition skip_while sort_by
    sort_by_key sort_unstable_by sort_unstable_by_key take_while try_for_each""")


class Standard:
    """Each answer is a fallback, for where the workspace has no type or function of that name."""

    def __init__(self, walker: TypedWalker) -> None:
        self._walker = walker

    def tuple_of(self, values: Sequence[Expression]) -> Expression:
        if all(it is UNKNOWN for it in values):
            return UNKNOWN
        return self._walker.record({place(index): value for index, value in enumerate(values)})

    def instance(self, name: str, arguments: Sequence[Expression]) -> Expression:
        """An object of a generic type."""
        if name in _MAPS and arguments[1:]:
            key, value = arguments[:2]
            return ManyOf(self._walker.record({place(0): key, place(1): value, _VALUES: ManyOf(value)}))
        if name in _COLLECTIONS and arguments:
            return ManyOf(arguments[0])
        return arguments[0] if name in _POINTERS and arguments else UNKNOWN

    def function_result(self, callee: Expression, arguments: Sequence[Expression]) -> Expression:
        owner, name = split(callee)
        type_name = plain(split(owner)[1]) if owner else ""
        if arguments and bare_name(callee) in ("Ok", "Some"):
            return ManyOf(arguments[0])
        if arguments and (type_name, name) in (("mem", "replace"), ("mem", "take")):
            return arguments[0]
        if name in ("clone", "new", "pin") and (held := self.instance(type_name, arguments)) is not UNKNOWN:
            return held
        return InstanceOf(owner) if owner and name in ("default", "from", "from_iter") else UNKNOWN

    def method_results(self, receiver: Expression, name: str, arguments: Sequence[Expression]) -> list[Expression]:
        """What a method may return, in the order to try."""
        item, last = ItemOf(receiver), arguments[-1] if arguments else UNKNOWN
        if name in _ITSELF:
            return [receiver]
        if name in _AN_ITEM:
            return [item]
        if name in _SOME_ITEMS:
            return [_presumably_many(item)]
        if name in _SOME_VALUES:
            return [Member(item, _VALUES), _presumably_many(item)]
        if name in _WHAT_THE_CLOSURE_HOLDS:
            return [_presumably_many(ItemOf(Call(last)))]
        match name:
            case "remove":
                return [Member(item, _VALUES), item]
            case "keys" | "into_keys":
                return [_presumably_many(Member(item, place(0)))]
            case "map" | "then":
                return [_presumably_many(Call(last))]
            case "map_or" | "map_or_else":
                return [Call(last)]
            case "fold":
                return list(arguments[:1])
            case "flatten":
                return [_presumably_many(ItemOf(item))]
            case "chunks" | "windows":
                return [_presumably_many(receiver)]
            case "enumerate":
                return [_presumably_many(self.tuple_of([UNKNOWN, item]))]
            case "zip":
                return [_presumably_many(self.tuple_of([item, ItemOf(last)]))]
        return []

    def closure_parameter(
        self, receiver: Expression, name: str, arguments: Sequence[Expression], index: int
    ) -> Expression:
        """What a method gives to the closure that is its last argument."""
        if name in ("fold", "try_fold"):
            return ItemOf(receiver) if index else arguments[0]
        return ItemOf(receiver) if name in _GIVING_ITEMS else UNKNOWN


def place(index: int) -> str:
    """The name of a tuple's field."""
    return sensed(str(index), FIELD)


def _presumably_many(item: Expression) -> Expression:
    """The receiver may be the workspace's after all, so the result's members stay uncertain."""
    return ManyOf(item, Plain("", is_open=True))
