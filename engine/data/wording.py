"""Small phrases that messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

MOST_COMPARED = 2000


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2,560 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(names: Sequence[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"


def joined(names: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape)) or "1"


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A sentence that offers near matches or, failing those, some of what there is."""
    by_folded = {name.casefold(): name for name in names}
    wanted = typed.casefold()
    near = [name for name in by_folded if name == wanted or name.endswith(f"/{wanted}")]
    # Comparing with every one of 20,000 names would take a noticeable time, so the likeliest come first.
    likeliest = sorted(by_folded, key=lambda name: (name[:1] != wanted[:1]) + (name[-1:] != wanted[-1:]))
    near = near or get_close_matches(wanted, likeliest[:MOST_COMPARED])
    if near:
        return f"Did you mean {' or '.join(by_folded[name] for name in near[:3])}?"
    return f"There is {listed(list(by_folded.values()), 9)}." if by_folded else ""
