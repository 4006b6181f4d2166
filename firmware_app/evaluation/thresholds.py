"""Choose a programme's thresholds from its own labelled photographs, or say why not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.domain.findings import PLAIN_DISEASE
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.pooling import share
from firmware_app.evaluation.questions import Question
from firmware_app.evaluation.trials import Trial
from firmware_app.photo.pixels import Array
from firmware_app.referral.policy import Policy
from firmware_app.statistics import Figure

FEWEST_PEOPLE = 50
"""With and without the disease. Fifty put a sensitivity of 0.92 within about eight points."""
WANTED_SPECIFICITY = 0.96
LOWEST_SPECIFICITY = 0.7
_LOWEST = 0.01
_FOLDS = 5


@dataclass(frozen=True)
class Choice:
    setting: str
    before: float
    after: float | None = None
    refusal: str | None = None
    figures: tuple[Figure, ...] = ()
    """Of the score alone, on gradable photographs."""


def too_few(question: Question, cases: Sequence[Case], which: str = "labelled") -> str | None:
    """Why these cases cannot set the threshold. A person with one diseased eye counts as such."""
    ill = {case.patient for case in cases if question.truth(case)}
    well = {case.patient for case in cases if question.truth(case) is False} - ill
    if min(len(ill), len(well)) >= FEWEST_PEOPLE:
        return None
    return (
        f"it needs {FEWEST_PEOPLE} people with the finding and {FEWEST_PEOPLE} without, "
        f"and {len(ill)} and {len(well)} are {which}"
    )


def threshold_for(truth: Array, scores: Array, sensitivity: float) -> float:
    """The highest that reaches the sensitivity; lower, where that costs few false alarms."""
    ill, well = np.sort(scores[truth])[::-1], np.sort(scores[~truth])
    # Of n cases, the k-th highest score lets through k / (n + 1) of new ones.
    highest = ill[min(math.ceil(sensitivity * (len(ill) + 1)), len(ill)) - 1]
    lowest = well[math.ceil(WANTED_SPECIFICITY * len(well)) - 1]
    chosen = min(highest, (highest + lowest) / 2, PLAIN_DISEASE)
    return max(math.floor(chosen * 1000) / 1000, _LOWEST)


def choose(question: Question, trials: Sequence[Trial], policy: Policy) -> Choice:
    setting, wanted = str(question.threshold), question.wanted_sensitivity
    before = getattr(policy.thresholds, setting)
    graded = [trial for trial, _, _ in question.graded(trials)]
    if why := too_few(question, [trial.case for trial in trials]) or too_few(
        question, [trial.case for trial in graded], "gradable"
    ):
        return Choice(setting, before, refusal=why)
    truth, scores = question.arrays(trials)
    fold = _folds(graded, truth)
    held_out = np.array(
        [threshold_for(truth[fold != n], scores[fold != n], wanted) for n in range(_FOLDS)]
    )[fold]
    figures = tuple(
        figure
        for when, cuts in (("before", before), ("after", held_out))
        for measure, ill in (("Sensitivity", True), ("Specificity", False))
        if (
            figure := _share_right(
                f"{measure} {when}", graded, truth == ill, (scores >= cuts) == ill
            )
        )
    )
    after = threshold_for(truth, scores, wanted)
    sensitivity, specificity = np.mean(scores[truth] >= after), np.mean(scores[~truth] < after)
    if sensitivity < wanted or specificity < LOWEST_SPECIFICITY:
        why = (
            f"no threshold finds {wanted:.0%} of the cases and clears {LOWEST_SPECIFICITY:.0%} of "
            "the rest. Look at the worst misses with eyecamp evaluate"
        )
        return Choice(setting, before, refusal=why, figures=figures[:2])
    return Choice(setting, before, after, figures=figures)


def _folds(graded: Sequence[Trial], truth: Array) -> Array:
    """Whole people, dealt out with the ill first, so that each fold has both kinds."""
    ranked = sorted(zip(~truth, (trial.case.patient for trial in graded), strict=True))
    people = {patient: None for _, patient in ranked}
    fold = {patient: number % _FOLDS for number, patient in enumerate(people)}
    return np.array([fold[trial.case.patient] for trial in graded])


def _share_right(name: str, graded: Sequence[Trial], among: Array, right: Array) -> Figure | None:
    return share(name, [(graded[row], bool(right[row])) for row in np.flatnonzero(among).tolist()])
