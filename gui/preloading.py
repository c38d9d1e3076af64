"""The slow imports, done in the background once the window is up."""

from collections.abc import Callable
from importlib import import_module

from engine.solvers.stop import Stop


def import_workspace(stop: Stop, report: Callable) -> None:
    for module in ("engine.validation.loading", "engine.figures.catalogue", "engine.data.readers", "gui.workspace"):
        stop.check()
        import_module(module)


def warm_models(stop: Stop, report: Callable) -> None:
    """Load the compiled solvers, or compile them on the first run, starting with those that a new target gets."""
    from engine.models.catalogue import FIRST_MODEL, MODELS
    from engine.study import ModelSpec
    from engine.validation.warm_up import warm_up

    for name in dict.fromkeys([*FIRST_MODEL.values(), *MODELS]):
        for wide in (False, True):
            stop.check()
            warm_up(ModelSpec(name), wide, stop)
