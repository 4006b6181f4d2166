"""Fit the models to a programme's samples, and cross-validate them by whole patients."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.companions.tears.model import NAMES, Filler, Models, levels
from firmware_app.companions.tears.panel import Panel, fit_panel
from firmware_app.companions.tears.samples import Sample
from firmware_app.domain.errors import InputError
from firmware_app.inference.boosting import boosted
from firmware_app.inference.fitted import NaiveBayes
from firmware_app.photo.pixels import Array
from firmware_app.statistics import Figure, auc, bootstrap

FOLDS = REPEATS = 10
FEWEST_PEOPLE = 15
MOST_SAMPLES = 5000
_TOO_GOOD = 0.49  # from an AUC of 0.5: a grade, or a row number in a sorted table
ROWS = (*NAMES, "panel")
MEASURES = ("sensitivity", "specificity", "accuracy", "PPV", "NPV", "F1", "LR+", "LR-")


@dataclass(frozen=True)
class Study:
    models: Models
    panel: Panel
    measures: dict[str, dict[str, tuple[float, float] | None]]
    """By model: each measure's mean and deviation over the repeats; None if it divides by 0."""
    gain: Figure
    """The combined model's AUC less the count's."""

    @property
    def beats_the_count(self) -> bool:
        return self.gain.low > 0


def study(
    samples: Sequence[Sample],
    seed: int = 0,
    repeats: int = REPEATS,
    shown: Callable[[range], Iterable[int]] = iter,
) -> Study:
    """Every sample has a count and a label."""
    people = [sample.key[0] for sample in samples]
    truth, counts = np.array([bool(s.dr) for s in samples]), np.array([s.count for s in samples])
    ill = {person for person, dr in zip(people, truth, strict=True) if dr}
    if min(len(ill), len(set(people) - ill)) < FEWEST_PEOPLE:
        raise InputError(
            f"Fitting needs {FEWEST_PEOPLE} people with DR and as many without, each with a "
            f"usable sample and a count. There are {len(ill)} and {len(set(people) - ill)}."
        )
    if len(samples) > MOST_SAMPLES:
        raise InputError(f"Fitting takes {MOST_SAMPLES:,} samples at most.")
    if not (proteins := sorted({name for sample in samples for name in sample.proteins})):
        raise InputError("The table has no protein levels.")
    values, rng = levels(samples, proteins), np.random.default_rng(seed)
    for name, column in zip(proteins, Filler.of(values)(values).T, strict=True):
        if abs(auc(truth, column) - 0.5) > _TOO_GOOD:
            raise InputError(f"'{name}' gives the label away, so it is no protein. Remove it.")
    held_out = np.empty((repeats, len(samples), len(ROWS)))
    for repeat in shown(range(repeats)):
        for test in folds(people, ill, rng):
            models, panel = _fit(proteins, values[~test], counts[~test], truth[~test])
            held_out[repeat, test, :-1] = models.scores(values[test], counts[test])
            held_out[repeat, test, -1] = panel.scores(models.filler(values[test]))
    table = np.array([[eight_measures(truth, own >= 0.5) for own in run.T] for run in held_out])
    mean = held_out.mean(axis=0)
    gain = bootstrap(
        "AUC gained over the count",
        lambda rows: auc(truth[rows], mean[rows, 2]) - auc(truth[rows], mean[rows, 0]),
        people,
        f"{len(samples)} eyes of {len(set(people))} people, {truth.sum()} with DR",
    )
    assert gain is not None
    measures = {
        name: dict(zip(MEASURES, map(_spread, table[:, row].T), strict=True))
        for row, name in enumerate(ROWS)
    }
    return Study(*_fit(proteins, values, counts, truth), measures, gain)


def folds(people: Sequence[str], ill: set[str], rng: np.random.Generator) -> Iterator[Array]:
    """Whole people, dealt out with the ill first, so that each fold has both kinds."""
    dealt = sorted(rng.permutation(sorted(set(people))).tolist(), key=lambda p: p not in ill)
    place = {person: number % FOLDS for number, person in enumerate(dealt)}
    own = np.array([place[person] for person in people])
    return (own == fold for fold in range(FOLDS))


def eight_measures(truth: Array, given: Array) -> list[float]:
    tp, fn, fp, tn = (np.sum((truth == t) & (given == g)) for t in (1, 0) for g in (1, 0))
    with np.errstate(divide="ignore", invalid="ignore"):
        sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
        return [
            *(sensitivity, specificity, (tp + tn) / len(truth), tp / (tp + fp), tn / (tn + fn)),
            2 * tp / (2 * tp + fp + fn),
            *(sensitivity / (1 - specificity), (1 - sensitivity) / specificity),
        ]


def _spread(values: Array) -> tuple[float, float] | None:
    return (float(values.mean()), float(values.std())) if np.isfinite(values).all() else None


def _fit(proteins: list[str], values: Array, counts: Array, truth: Array) -> tuple[Models, Panel]:
    filler = Filler.of(values)
    filled, even = filler(values), 1 / np.where(truth, truth.mean(), 1 - truth.mean())
    options = {"n_estimators": 60, "max_depth": 2, "min_samples_leaf": 3, "subsample": 0.8}
    share = min(1, 40 / len(proteins))  # so that hundreds of proteins take no longer than forty
    by_proteins, combined = (
        boosted(features, truth, even, max_features=float(share), **options)
        for features in (filled, np.column_stack([filled, counts]))
    )
    bayes = NaiveBayes.of(np.log1p(counts), truth)
    return Models(tuple(proteins), filler, bayes, by_proteins, combined), fit_panel(filled, truth)
