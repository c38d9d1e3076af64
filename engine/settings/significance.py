from dataclasses import dataclass


@dataclass(frozen=True)
class Significance:
    pass
