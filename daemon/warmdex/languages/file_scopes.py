"""The numbers of the scopes that `query_walker` opens in every file. A `ModuleSystem` may look into them."""

IMPORTS = 0
FILE = 1  # what the file defines; it lies inside IMPORTS, so these names hide imported ones
EXPORTS = 2  # what it passes on from other modules, and does not see itself
