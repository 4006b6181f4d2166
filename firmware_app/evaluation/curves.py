"""Curves of a score against the truth, as points from 0 to 1."""

import numpy as np

from firmware_app.photo.pixels import Array


def _counts(truth: Array, scores: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct score, from the highest down."""
    _, rank = np.unique(-scores, return_inverse=True)
    return np.bincount(rank, truth).cumsum(), np.bincount(rank, ~truth).cumsum()


def roc(truth: Array, scores: Array) -> Array:
    hits, alarms = _counts(truth, scores)
    return np.vstack([[0, 0], np.column_stack([alarms / alarms[-1], hits / hits[-1]])])


def precision_recall(truth: Array, scores: Array) -> Array:
    hits, alarms = _counts(truth, scores)
    return np.column_stack([hits / hits[-1], hits / (hits + alarms)])


def calibration(truth: Array, scores: Array, bins: int = 5) -> Array:
    """For each band of scores that has photographs: mean score, share positive, and count."""
    band = np.minimum((scores * bins).astype(int), bins - 1)
    sizes = np.bincount(band)
    sums = np.column_stack([np.bincount(band, scores), np.bincount(band, truth)])[sizes > 0]
    return np.column_stack([sums / sizes[sizes > 0, None], sizes[sizes > 0]])
