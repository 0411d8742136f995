"""The senses of PHP's names, which its extractor and its module system share. Classes and methods have none."""

NAMESPACE = "namespace"  # in a file's outermost scope, the scope of what the file adds to that namespace
FUNCTION = "function"
CONSTANT = "constant"  # also a class's, and an enum's case
PROPERTY = "property"
VARIABLE = "variable"  # one that the outline has: at the top level, or holding a closure

CONSTRUCT = "__construct"
