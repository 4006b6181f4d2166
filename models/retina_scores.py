"""Fit the DR, maculopathy and other-finding scores.

Lesion counts are weighed on training photographs. The grader knows those too well, so its say
against the counts is set on validation photographs, real and through a simulated handheld.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from firmware_app.analysis.second_opinion import Opinion
from firmware_app.evaluation.labels import Case
from firmware_app.inference.bundle import Networks
from firmware_app.inference.fitted import Linear
from models.data import Sets, Split
from models.logistic import fit_logistic
from models.measured import Eye, measured_eyes

Eyes = Mapping[str, Sequence[Eye]]
# 512 px hides most microaneurysms, and ODIR's grades come from keywords.
_WEIGHTS = {"idrid-grades": 1.0, "deepdrid": 0.3, "odir": 0.2}
_EVERY = {"train": (1, 4, 12), "val": (1, 1, 1)}
_EVERY_HANDHELD = {"train": (3, 0, 0), "val": (1, 4, 6)}


def measure_retinas(sets: Sets, networks: Networks, split: Split) -> Eyes:
    eyes = {}
    for name, every, simulated in zip(_WEIGHTS, _EVERY[split], _EVERY_HANDHELD[split], strict=True):
        cases = sets.cases(name, split)
        eyes[name] = measured_eyes(networks, cases[every - 1 :: every])
        if simulated:
            eyes[name] += measured_eyes(networks, cases[::simulated], handheld=True)
    return eyes


def _truth(case: Case, level: int) -> bool | None:
    if not case.values.get("dr_grade") and not case.values.get("normal", 1):
        return None  # ODIR's grade 0 includes other diseases, which are no false alarms
    return case.referable_dr if level == Opinion.REFERABLE else case.at_least("dr_grade", level + 1)


def _fit(rows: Sequence[tuple[object, bool | None, float]], penalty: float) -> Linear:
    known = [row for row in rows if row[1] is not None]
    features, truth, weights = (np.array(column) for column in zip(*known, strict=True))
    return fit_logistic(features, truth, weights, penalty)


def grade_model(train: Eyes, val: Eyes, level: int) -> Linear:
    """Over the lesion burden, then the grader's logit."""
    counted = _fit(
        [
            (eye.burden.overall, _truth(eye.case, level), _WEIGHTS[name])
            for name, eyes in train.items()
            for eye in eyes
            if eye.burden
        ],
        penalty=4.0,
    )
    both = _fit(
        [
            ((counted(eye.burden.overall), eye.opinion[level]), _truth(eye.case, level), weight)
            for name, weight in _WEIGHTS.items()
            for eye in val[name]
            if eye.burden and eye.opinion is not None
        ],
        penalty=1.0,
    )
    counts, grader = both.weights
    weights = (*(round(counts * weight, 5) for weight in counted.weights), grader)
    return Linear(weights, round(both.bias + counts * counted.bias, 5))


def maculopathy_model(train: Eyes, val: Eyes) -> Linear:
    rows = [
        (
            np.append(eye.burden.macular, eye.opinion[Opinion.REFERABLE]),
            False if _truth(eye.case, Opinion.ANY_DR) is False else eye.case.maculopathy,
            1.0,
        )
        for eyes in (*train.values(), *val.values())
        for eye in eyes
        if eye.burden and eye.opinion is not None
    ]
    return _fit(rows, penalty=1.0)


def other_finding_model(val: Eyes) -> Linear:
    rows = [
        (eye.opinion[[Opinion.OTHER_FINDING]], eye.case.other_finding, 1.0)
        for eye in val["odir"]
        if eye.opinion is not None
    ]
    return _fit(rows, penalty=1.0)
