"""Every model, in the order of the Add menu."""

from engine.models.declaration import Model

MODELS: dict[str, Model] = {model.name: model for model in ()}
