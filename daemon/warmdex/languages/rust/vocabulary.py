"""The names that this package's modules must spell alike."""

FIELD, MACRO, MOD = "field", "macro", "mod"  # senses
OF_TRAIT = "trait"  # the sense in which a file binds the names of its traits' members, and of their implementations
PUBLIC_GLOBS = "<public globs>"  # the name under which a module binds the scopes of its `pub use x::*`
