from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path as Outline

from engine.figures.catalogue import PLOTS, default_plots, suitable_plots
from engine.figures.colours import colour_of
from engine.figures.figure import Area, Axis, Bars, Image, Points
from engine.figures.layout import limits, ticks
from engine.figures.view import View
from engine.models.catalogue import MODELS
from tests.samples import classes, fitted, numbers


def samples(figure, hollow=False):
    layers = [each for each in figure.layers if isinstance(each, Points) and each.hollow == hollow]
    return [np.concatenate([getattr(layer, name) for layer in layers]) for name in ("x", "y", "rows")]


@pytest.mark.parametrize("features", [1, 2, 50])
@pytest.mark.parametrize(("name", "task"), [(name, task) for name, model in MODELS.items() for task in model.tasks])
def test_every_plot_draws_at_both_ends_of_the_path(name, task, features):
    data = classes(3, 36, features) if task == "classes" else numbers(2, 36, features)
    result = fitted(data, name, folds=3)
    other = replace(result, job=replace(result.job, spec=replace(result.job.spec, id=1)))
    view = View(result, results=(result, other))
    assert len(set(default_plots(view))) == 4
    for point in (None, 0, len(view.grid) - 1):
        for plot in suitable_plots(view):
            figure = plot.figure(replace(view, point=point))
            assert figure.layers, plot.name
            assert np.isfinite([limits(figure, True), limits(figure, False)]).all(), plot.name


@pytest.mark.parametrize("model", ["svm-l2", "svm-l1"])
def test_the_boundary_plane_is_true_to_the_model(model):
    view = View(fitted(classes(), model, grid=[0.2]))
    (weights,), (intercept,) = view.fit.weights_at(view.points)
    figure, decisions = PLOTS["boundary"].figure(view), view.x @ weights + intercept
    x, y, rows = samples(figure)
    assert x == pytest.approx(decisions[rows] / np.linalg.norm(weights))
    remainder = view.x - np.outer(view.x @ weights, weights) / (weights @ weights)
    assert np.abs(y) == pytest.approx(np.abs(remainder @ np.linalg.svd(remainder)[2][0])[rows])
    assert set(samples(figure, hollow=True)[2]) == set(np.flatnonzero((2 * view.y - 1) * decisions <= 1.002))


@pytest.mark.parametrize(("model", "count"), [("svm-rbf", 2), ("svm-rbf", 4), ("svm-l2", 4)])
def test_samples_lie_in_the_region_of_their_predicted_class(model, count):
    view = View(fitted(classes(count, features=2, apart=1.5), model, grid=[1], second=[0.5]))
    areas = {each.colour: each for each in PLOTS["boundary"].figure(view).layers if isinstance(each, Area)}
    for place, predicted in zip(view.dataset.x, view.fit.outputs_at(view.x, view.points).argmax(axis=1), strict=True):
        assert sum(Outline(outline).contains_point(place) for outline in areas[colour_of(predicted)].outlines) % 2


def test_a_refit_says_so():
    figure = PLOTS["regions"].figure(View(fitted(classes(), "svm-rbf", grid=[1])))
    assert "refit" in figure.title
    assert "Refit" in figure.subtitle


def test_exact_zeros_have_their_own_bar():
    view = View(fitted(numbers(features=30), "lasso", grid=[0.5]))
    weights = view.fit.weights_at(view.points)[0]
    others, zeros = (each for each in PLOTS["histogram"].figure(view).layers if isinstance(each, Bars))
    assert 0 < zeros.lengths[0] == (weights == 0).sum()
    assert others.lengths.sum() == np.count_nonzero(weights)


def test_the_confusion_matrix_holds_the_held_out_predictions():
    view = View(fitted(classes(3), "svm-l2", grid=[0.001, 1e4], metric="accuracy"), point=1)
    (image,) = (each for each in PLOTS["confusion"].figure(view).layers if isinstance(each, Image))
    assert image.cells.astype(int).trace() / 90 == pytest.approx(view.result.curve.validation[:, 1].mean())


def test_simulated_data_says_so():
    assert "simulated" in PLOTS["curve"].figure(View(fitted(numbers(simulated=True), "ridge"))).title


@pytest.mark.parametrize("seed", range(20))
def test_ticks_are_inside_and_read_as_their_place(seed):
    generator = np.random.default_rng(seed)
    scale = 10.0 ** generator.integers(-12, 12)
    low = scale * generator.normal() * generator.choice([1, 1000])
    found = ticks(Axis(), low, low + scale, 6)
    assert 2 <= len(found) <= 7
    for place, text in found:
        assert low - 1e-6 * scale <= place <= low + 1.000001 * scale
        assert float(text.replace("−", "-").replace(",", "")) == pytest.approx(place, abs=1e-6 * scale)
