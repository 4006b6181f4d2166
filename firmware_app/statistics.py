"""Accuracy measures and their 95% intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.photo.pixels import Array, Mask

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    low: float
    high: float
    count: str
    """What the figure rests on, such as '61 of 66'."""


def dice(marked: Mask, truth: Mask) -> float:
    total = np.count_nonzero(marked) + np.count_nonzero(truth)
    return float(2 * np.count_nonzero(marked & truth) / total) if total else 1.0


def auc(truth: Array, scores: Array) -> float:
    """The chance that a positive outscores a negative, ties counting half."""
    positives, negatives = scores[truth > 0], np.sort(scores[truth == 0])
    if not len(positives) or not len(negatives):
        return float("nan")
    beaten = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def average_precision(counts: Array) -> float:
    """Area under the precision-recall curve, from (negatives, positives) x rising score bins."""
    negatives, positives = counts[:, ::-1]
    if not positives.any():
        return float("nan")
    precision = positives.cumsum() / np.maximum((positives + negatives).cumsum(), 1)
    return float(precision @ positives / positives.sum())


def quadratic_kappa(truth: Array, given: Array) -> float:
    by_chance = truth.var() + given.var() + (truth.mean() - given.mean()) ** 2
    return float(1 - np.mean((truth - given) ** 2) / by_chance) if by_chance else float("nan")


def kappa(pairs: Array) -> float:
    """Cohen's, between the two columns' categories."""
    by_chance = sum(np.prod((pairs == category).mean(axis=0)) for category in np.unique(pairs))
    agreed = np.mean(pairs[:, 0] == pairs[:, 1])
    return float((agreed - by_chance) / (1 - by_chance)) if by_chance < 1 else float("nan")


def icc(pairs: Array) -> float:
    """ICC(1,1): the share of the variance that lies between rows, not within them."""
    if len(pairs) < 3 or not np.ptp(pairs):
        return float("nan")
    between, within = 2 * pairs.mean(axis=1).var(ddof=1), pairs.var(axis=1, ddof=1).mean()
    return float((between - within) / (between + within))


def proportion(name: str, outcomes: Sequence[bool]) -> Figure:
    n, hits = len(outcomes), sum(outcomes)
    return Figure(name, hits / n, *wilson(hits, n), f"{hits} of {n}")


def wilson(hits: float, n: float, z: float = 1.96) -> tuple[float, float]:
    """An interval for a share, which stays honest at 0% and 100%."""
    middle = (hits + z**2 / 2) / (n + z**2)
    reach = z * (hits * (n - hits) / n + z**2 / 4) ** 0.5 / (n + z**2)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def bootstrap(
    name: str, measure: Callable[[Array], float], patients: Sequence[str], count: str
) -> Figure | None:
    """`measure` takes row numbers. Patients are resampled whole, since their eyes are alike."""
    rows = np.arange(len(patients))
    value = measure(rows)
    if np.isnan(value):
        return None
    numbers: dict[str, int] = {}
    owner = np.array([numbers.setdefault(patient, len(numbers)) for patient in patients])
    rng = np.random.default_rng(0)
    draws = []
    for _ in range(RESAMPLES):
        times = np.bincount(rng.integers(len(numbers), size=len(numbers)), minlength=len(numbers))
        draws.append(measure(np.repeat(rows, times[owner])))
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return Figure(name, value, float(low), float(high), count)
