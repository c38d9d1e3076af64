"""Shrinklab: the window, or a subcommand."""

import sys

from engine.cli.commands import parse, run_command
from gui.launch import launch


def main() -> int:
    arguments = parse(sys.argv[1:])
    return launch(arguments.file) if arguments.command is None else run_command(arguments)


if __name__ == "__main__":
    sys.exit(main())
