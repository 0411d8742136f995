"""The names that this package's modules must spell alike."""

FIELD, MACRO, MOD = "field", "macro", "mod"  # senses
PUBLIC_GLOBS = "<public globs>"  # the name under which a module binds the scopes of its `pub use x::*`
