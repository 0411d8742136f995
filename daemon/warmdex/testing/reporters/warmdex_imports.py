"""Prints where this interpreter would find the named packages, without importing them."""

import json
import os
import sys
from importlib.util import find_spec


def main() -> None:
    sys.path[0] = os.getcwd()  # as under `python -m`
    folders = list(sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools' import hook
            mapping = getattr(module, "MAPPING", {})
            folders += [os.path.dirname(path) for package, path in mapping.items() if "." not in package]
    origins = {}
    for name in filter(str.isidentifier, sys.argv[1:]):
        spec = find_spec(name)
        if spec and spec.origin and spec.has_location:
            origins[name] = os.path.realpath(os.path.dirname(spec.origin))
    folders = [os.path.realpath(folder) for folder in folders]
    print("\n" + json.dumps({"executable": sys.executable, "folders": folders, "origins": origins}))


if __name__ == "__main__":
    main()
