"""What every suite shares: the request that it answers, and the Markdown that it yields."""

from dataclasses import dataclass
from fnmatch import fnmatch

from tests.benchmarks.cases import Case


@dataclass(frozen=True)
class Request:
    names: list[str]  # of suites or jobs, perhaps with wildcards
    small: bool
    patience: float

    def wants(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.names)

    def select(self, suite: str, cases: list[Case]) -> list[Case]:
        return [case for case in cases if self.wants(suite) or self.wants(case.name)]


def header(title: str, columns: list[str]) -> str:
    return f"\n## {title}\n\n{row(*columns)}\n{row(*['---'] * len(columns))}"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def verdict(text: str, met: bool) -> str:
    return text if met else f"**{text} missed**"
