"""Progress on standard error: one line that is rewritten on a terminal, and a line per finished step elsewhere."""

import sys


def show_progress(step: str, done: int, total: int) -> None:
    text = f"{step} {done} of {total}"
    if sys.stderr.isatty():
        print(f"\r\033[K{text if done < total else ''}", end="", file=sys.stderr, flush=True)
    elif done == total:
        print(text, file=sys.stderr)
