from dataclasses import dataclass


@dataclass(frozen=True)
class Linking:
    pass
