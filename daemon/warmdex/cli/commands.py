"""The argument parser, to which each group of commands adds its own."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from warmdex_shim import __version__


class Commands:
    def __init__(self) -> None:
        self.parser = ArgumentParser(
            prog="warmdex",
            description="One warm, always-current code index for every coding agent on this machine.",
            epilog="Exit codes follow grep: 0 found, 1 nothing found, 2 error.",
        )
        self.parser.add_argument("--version", action="version", version=f"warmdex {__version__}")
        self._subparsers = self.parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(
        self, name: str, summary: str, run: Callable[[Namespace], int], *, workspace: bool = False
    ) -> ArgumentParser:
        parser = self._subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.set_defaults(run=run)
        if workspace:
            parser.add_argument("-w", "--workspace", metavar="DIR", help="default: the enclosing git work tree")
        return parser
