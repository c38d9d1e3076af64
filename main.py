"""Shrinklab: the window, or a subcommand."""

import sys

from engine.cli.commands import parse, run_command


def main() -> int:
    arguments = parse(sys.argv[1:])
    if arguments.command is not None:
        return run_command(arguments)
    from gui.application import run_window

    return run_window(arguments.file)


if __name__ == "__main__":
    sys.exit(main())
