"""Steps on the features, learned from training rows and then applied to any rows."""

from dataclasses import dataclass

import numpy as np

from engine.errors import Refusal
from engine.study import Preprocessing

SAVGOL_ORDER = 2


@dataclass(frozen=True)
class Preprocessor:
    """Impute, filter each spectrum, centre, scale, and project on principal components."""

    steps: Preprocessing
    fill: np.ndarray | None  # what missing values become; None where the data has none
    mean: np.ndarray
    scale: np.ndarray
    axes: np.ndarray | None  # (features, components)

    def apply(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = _filter_spectra(_impute(x.take(rows, axis=0), self.fill), self.steps)
        values -= self.mean
        values /= self.scale
        return values if self.axes is None else values @ self.axes

    def per_feature(self, coef: np.ndarray) -> np.ndarray:
        """Return weights on the scaled features, for weights that may be on principal components."""
        return coef if self.axes is None else coef @ self.axes.T

    def in_file_units(self, coef: np.ndarray, intercept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Undo centring, scaling and PCA. With spectral filters, the weights apply to the filtered spectrum."""
        unscaled = self.per_feature(coef) / self.scale
        return unscaled, intercept - unscaled @ self.mean


def learn(x: np.ndarray, rows: np.ndarray, steps: Preprocessing, has_missing: bool) -> tuple[Preprocessor, np.ndarray]:
    """Learn the steps from `rows`, and return them with those rows transformed."""
    values = x.take(rows, axis=0)
    fill = None
    if has_missing:
        known = ~np.isnan(values)
        # Summing differences from a known value keeps a constant column exactly constant.
        anchor = np.nan_to_num(np.fmax.reduce(values, axis=0))
        fill = anchor + (values - anchor).sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    values = _filter_spectra(_impute(values, fill), steps)
    mean, spread = _centre(values)
    scale = np.ones_like(spread)
    if steps.standardize:
        scale[spread > 0] = spread[spread > 0]
        values /= scale
    axes = None
    if steps.pca:
        axes = principal_axes(values, steps.pca)
        values = values @ axes
    return Preprocessor(steps, fill, mean, scale, axes), values


def principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """Return (features, count) leading directions, with zero columns past the rank."""
    rows, features = centred.shape
    wide = features > rows
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    variances, vectors = variances[::-1][:count], vectors[:, ::-1][:, :count]
    real = variances > variances[0] * 1e-14
    vectors = vectors[:, real]
    if wide:
        vectors = centred.T @ vectors / np.sqrt(variances[real])
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    axes = np.zeros((features, count))
    axes[:, : vectors.shape[1]] = vectors * np.sign(largest)
    return axes


def check_steps(steps: Preprocessing, rows: int, features: int) -> None:
    if not 0 <= steps.pca <= min(rows - 1, features):
        raise Refusal(
            f"PCA cannot give {steps.pca} components from {rows} rows and {features} features. "
            f"Ask for at most {min(rows - 1, features)}."
        )
    if steps.snv and features < 2:
        raise Refusal("SNV scales each row across its features, so it needs at least two.")
    window = steps.savgol_window
    if window and (window % 2 == 0 or not SAVGOL_ORDER < window <= features):
        raise Refusal(f"The Savitzky-Golay window must be odd, at least 3 and at most the {features} features.")
    if steps.savgol_derivative and not window:
        raise Refusal("A Savitzky-Golay derivative needs a window.")


def _impute(values: np.ndarray, fill: np.ndarray | None) -> np.ndarray:
    if fill is not None:
        np.copyto(values, fill, where=np.isnan(values))
    return values


def _filter_spectra(values: np.ndarray, steps: Preprocessing) -> np.ndarray:
    if steps.snv:
        values -= values.mean(axis=1, keepdims=True)
        spread = values.std(axis=1, keepdims=True)
        values /= np.where(spread > 0, spread, 1)
    if steps.savgol_window:
        from scipy.signal import savgol_filter  # slow to import, and seldom used

        values = np.ascontiguousarray(savgol_filter(values, steps.savgol_window, SAVGOL_ORDER, steps.savgol_derivative))
    return values


def _centre(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centre in place, and return the means and population SDs."""
    mean = values.mean(axis=0)
    values -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    # Beside a large mean, what is left is partly its rounding error. A second pass removes that.
    offset = np.flatnonzero(spread < 1e-4 * np.abs(mean))
    if len(offset):
        part = values[:, offset]
        residue = part[0] + (part - part[0]).mean(axis=0)
        part -= residue
        mean[offset] += residue
        part[:, np.abs(part).max(axis=0) <= 4 * np.spacing(np.abs(mean[offset]))] = 0
        values[:, offset] = part
        spread[offset] = part.std(axis=0)
    return mean, spread
