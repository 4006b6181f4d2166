"""A few markers with thresholds, for a rapid test, suggested by principal components."""

from dataclasses import dataclass

import numpy as np

from firmware_app.photo.pixels import Array

MARKERS = 6
_COMPONENTS = 10


@dataclass(frozen=True)
class Marker:
    column: int
    threshold: float
    rises: bool
    """With disease."""

    def flags(self, values: Array) -> Array:
        flags: Array = (values[:, self.column] > self.threshold) == self.rises
        return flags


@dataclass(frozen=True)
class Panel:
    markers: tuple[Marker, ...]
    needed: int
    """How many must be past their thresholds."""

    def scores(self, values: Array) -> Array:
        """0.5 or more is positive."""
        votes = np.sum([marker.flags(values) for marker in self.markers], axis=0)
        scores: Array = 0.5 + (votes - self.needed) / (2 * len(self.markers) + 2)
        return scores


def fit_panel(values: Array, truth: Array) -> Panel:
    """The proteins that load most on the components that follow the disease."""
    ranks = np.column_stack([_ranks(column) for column in values.T])
    standard = (ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-9)
    samples, strengths, loadings = np.linalg.svd(standard, full_matrices=False)
    relevance = ((truth - truth.mean()) @ samples * strengths)[:_COMPONENTS]
    chosen = np.argsort(-np.abs(relevance @ loadings[:_COMPONENTS]), kind="stable")[:MARKERS]
    markers = tuple(Marker(int(column), *_best_cut(values[:, column], truth)) for column in chosen)
    votes = np.sum([marker.flags(values) for marker in markers], axis=0)
    merits = [
        np.mean(votes[truth] >= n) - np.mean(votes[~truth] >= n) for n in range(1, len(markers) + 1)
    ]
    return Panel(markers, int(np.argmax(merits)) + 1)


def _ranks(values: Array) -> Array:
    ordered = np.sort(values)
    return np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")


def _best_cut(values: Array, truth: Array) -> tuple[float, bool]:
    """By Youden's index."""
    steps = np.unique(values)
    cuts = (steps[1:] + steps[:-1]) / 2 if len(steps) > 1 else steps
    well, ill = (np.searchsorted(np.sort(values[own]), cuts) / own.sum() for own in (~truth, truth))
    best = int(np.abs(well - ill).argmax())
    return float(cuts[best]), bool(well[best] > ill[best])
