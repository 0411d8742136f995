"""The names that Swift's extractor and its module system share."""

from warmdex.languages.language import words

# The sense of a variable, a property and a case without a payload. A function or a type of that name has none.
VALUE = "value"
PROTOCOL = "protocol"  # a protocol's name is bound in this sense too, to tell it from other types

INIT = "init"
REEXPORTED = "@_exported "  # before the name of an imported module
TESTABLE = "@testable "

# The standard types that are treated as collections, each with the type parameter that stands for its items
ITEM_PARAMETERS = {
    **dict.fromkeys(words("Array ArraySlice AsyncStream AsyncThrowingStream ContiguousArray Set"), "Element"),
    "Dictionary": "Value",
    "Result": "Success",
}
