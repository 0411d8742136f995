"""The names that `facts` and `modules` must spell alike."""

MOD, MACRO = "mod", "macro"  # senses
PUBLIC_GLOBS = "<public globs>"  # the name under which a module binds the scopes of its `pub use x::*`
