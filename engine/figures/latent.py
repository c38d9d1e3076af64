"""The space that PLS shares between the features and the targets."""

import numpy as np

from engine.figures.figure import Axis, Figure, Layer, Line, Rule
from engine.figures.samples import COLOUR, by_choice
from engine.figures.view import Control, Plot, View, remembered
from engine.solvers.path import LatentPath
from engine.validation.metrics import pearson


def is_latent(view: View) -> bool:
    return "latent" in view.model.traits


def latent_path(view: View) -> LatentPath:
    path = view.fit.paths[0]
    assert isinstance(path, LatentPath)
    return path


def latent_scores(view: View) -> tuple[np.ndarray, np.ndarray]:
    """Return T and U of the training rows."""
    y = np.searchsorted(view.fit.present, view.y) if view.dataset.classes else view.y
    return remembered(view.fit, "latent", lambda: latent_path(view).latent_scores(view.x, y))


def _numbered(view: View) -> list[str]:
    return [str(number) for number in range(1, latent_path(view).x_weights.shape[1] + 1)]


COMPONENT = Control(
    "component",
    "Component",
    "The component to show. The last one in use follows the cursor.",
    lambda view: ["last", *_numbered(view)],
    needs_label=True,
)
AGAINST = Control("against", "Against", "The component along the horizontal axis.", _numbered, needs_label=True)


def shown_component(view: View) -> int:
    path = latent_path(view)
    last = min(int(path.components[view.grid.place(view.cursor)[1]]), path.x_weights.shape[1])
    return (view.choice(COMPONENT) or last) - 1


def t_against_u(view: View) -> Figure:
    component = shown_component(view)
    t, u = (scores[:, component] for scores in latent_scores(view))
    samples, scale = by_choice(view, t, u, view.dataset.training_rows)
    ends = np.array([t.min(), t.max()])
    trend = Line(ends, u.mean() + ends * (t @ u) / (t @ t or 1), "muted", width=1.1, dash="dashed")
    correlation = pearson(t[None, :, None], u[:, None]).item()
    return Figure(
        f"{view.name}: X scores against Y scores",
        f"Training rows, component {component + 1}: corr(T, U) = {correlation:.3f}",
        Axis(f"T{component + 1} (X scores)"),
        Axis(f"U{component + 1} (Y scores)"),
        (trend, *samples),
        scale,
    )


def component_against_component(view: View) -> Figure:
    t = latent_scores(view)[0]
    first, second = view.choice(AGAINST), shown_component(view)
    if first == second:
        second = (first + 1) % t.shape[1]
    samples, scale = by_choice(view, t[:, first], t[:, second], view.dataset.training_rows)
    total = remembered(view.setup, "variance", lambda: np.einsum("ij,ij->", view.x, view.x)) or 1

    def axis(component: int) -> Axis:
        loading, scores = latent_path(view).x_loadings[:, component], t[:, component]
        return Axis(f"T{component + 1} ({(loading @ loading) * (scores @ scores) / total:.1%} of X)")

    layers: list[Layer] = [Rule(0, width=0.7), Rule(0, vertical=True, width=0.7), *samples]
    subtitle = f"Training rows, component {second + 1} against {first + 1}"
    return Figure(f"{view.name}: latent space", subtitle, axis(first), axis(second), tuple(layers), scale)


PLOTS = (
    Plot("t-u", "T against U", "Latent space", t_against_u, is_latent, (COMPONENT, COLOUR)),
    Plot(
        "latent", "Latent scatter", "Latent space", component_against_component, is_latent, (COMPONENT, AGAINST, COLOUR)
    ),
)
