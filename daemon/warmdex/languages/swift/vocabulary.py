"""The names that Swift's extractor and its module system share."""

from warmdex.languages.language import words

# The sense of a variable, a property and a case without a payload. A function or a type of that name has none.
VALUE = "value"
PROTOCOL = "protocol"  # a protocol's name is bound in this sense too, to tell it from other types

INIT = "init"
REEXPORTED = "@_exported "  # before the name of an imported module
TESTABLE = "@testable "

# The protocols that an array conforms to, the most specific first
SEQUENCES = (
    "RandomAccessCollection",
    "RangeReplaceableCollection",
    "BidirectionalCollection",
    "Collection",
    "Sequence",
)
# The standard types that are treated as collections, each with the type parameter that stands for its items
ITEM_PARAMETERS = {
    **dict.fromkeys(words("Array ArraySlice AsyncStream AsyncThrowingStream ContiguousArray Set"), "Element"),
    **dict.fromkeys(SEQUENCES, "Element"),
    "Dictionary": "Value",
    "Result": "Success",
}

# The members of the standard collections
ITEM_MEMBERS = words("first get last max min popLast randomElement remove removeFirst removeLast removeValue")
VIEW_MEMBERS = words("drop dropFirst dropLast filter lazy prefix reversed shuffled sorted suffix values")
MAPPING_METHODS = words("compactMap map")
COMPARING_METHODS = words("max min sort sorted")
VISITING_METHODS = words(
    "allSatisfy compactMap compactMapValues contains drop filter first firstIndex flatMap forEach last lastIndex map "
    "mapValues prefix removeAll"
)
STANDARD_MEMBERS = words("append insert joined reduce").union(
    ITEM_MEMBERS, VIEW_MEMBERS, COMPARING_METHODS, VISITING_METHODS
)
