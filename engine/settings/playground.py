from dataclasses import dataclass


@dataclass(frozen=True)
class Playground:
    pass
