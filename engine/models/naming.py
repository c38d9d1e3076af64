"""Names that tell the models of a study apart."""

from collections import Counter
from collections.abc import Sequence

from engine.models.catalogue import MODELS
from engine.study import ModelSpec


def model_names(specs: Sequence[ModelSpec]) -> dict[int, str]:
    """Return each model's name by id: its label, any option that is not the default, and a number for copies."""
    names, seen = {}, Counter[str]()
    for spec in specs:
        model, given = MODELS[spec.model], dict(spec.options)
        details = [given[option.name] for option in model.options if given.get(option.name) in option.choices[1:]]
        details += ["per target"] * spec.per_target
        name = f"{model.label} ({', '.join(details)})" if details else model.label
        seen[name] += 1
        names[spec.id] = name if seen[name] == 1 else f"{name} {seen[name]}"
    return names
