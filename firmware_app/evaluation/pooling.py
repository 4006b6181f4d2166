"""Pool trials into one figure, saying how many it rests on and how many were not graded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from firmware_app import statistics
from firmware_app.evaluation.trials import Trial
from firmware_app.photo.pixels import Array
from firmware_app.statistics import Figure

Labelled = Sequence[tuple[Trial, bool]]


def pooled(
    name: str,
    rows: Sequence[tuple[Trial, object | None]],
    measure: Callable[[Array], object],
    unit: str = "photographs",
) -> Figure | None:
    """`measure` of the rows' values. A row whose value is None was not graded."""
    graded = [(trial.case.patient, value) for trial, value in rows if value is not None]
    if not graded:
        return None
    values = np.array([value for _, value in graded], float)
    return statistics.bootstrap(
        name,
        lambda chosen: float(np.asarray(measure(values[chosen]))),
        [patient for patient, _ in graded],
        f"{len(graded)} of {len(rows)} {unit}",
    )


def share(name: str, outcomes: Labelled) -> Figure | None:
    """Wilson's interval, widened to the bootstrap's where patients have several photographs."""
    if not outcomes:
        return None
    figure = statistics.proportion(name, [hit for _, hit in outcomes])
    repeated = len({trial.case.patient for trial, _ in outcomes}) < len(outcomes)
    if repeated and (wider := pooled(name, outcomes, np.mean)):
        return replace(figure, low=min(figure.low, wider.low), high=max(figure.high, wider.high))
    return figure


def auc(name: str, known: Labelled, score: Callable[[Trial], float | None]) -> Figure | None:
    rows = [(t, None if (given := score(t)) is None else (truth, given)) for t, truth in known]
    figure = pooled(name, rows, lambda values: statistics.auc(*values.T))
    positive = sum(row[0] for _, row in rows if row)
    return replace(figure, count=f"{figure.count}, {positive} positive") if figure else None


def operating_point(
    name: str, known: Labelled, answer: Callable[[Trial], bool | None]
) -> Iterator[Figure]:
    """Sensitivity and specificity, with an ungradable photograph counted as referred."""
    for measure, wanted in (("sensitivity", True), ("specificity", False)):
        answers = [(trial, answer(trial)) for trial, truth in known if truth == wanted]
        right = [(trial, (given is None or given) == wanted) for trial, given in answers]
        if figure := share(f"{name} {measure}", right):
            ungradable = sum(given is None for _, given in answers)
            yield replace(figure, count=f"{figure.count}, {ungradable} ungradable")
