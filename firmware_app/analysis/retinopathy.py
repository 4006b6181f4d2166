"""The DR score, grade and maculopathy, from how many lesions there are and where."""

from dataclasses import dataclass

import numpy as np

from firmware_app.analysis.lesions import LesionMap
from firmware_app.analysis.survey import Survey
from firmware_app.domain.findings import Lesion, Retinopathy
from firmware_app.inference.fitted import Scores
from firmware_app.photo.pixels import Array

_SURE = 3.0  # a logit
_AREA_UNIT_PX = 25.0  # about one microaneurysm


@dataclass(frozen=True)
class Burden:
    """Logarithms of counts and areas, each 0 in an eye without lesions."""

    overall: Array
    macular: Array
    """Exudate within one disc diameter of the fovea, and in all."""


def lesion_burden(lesions: LesionMap, seen: Survey) -> Burden:
    window = lesions.view.window
    fovea = np.full(2, window.size / 2) if seen.fovea is None else window.from_source(seen.fovea)
    amounts = []
    for spots in lesions.spots.values():
        sure = spots.peaks > _SURE
        amounts += [len(sure), sure.sum(), spots.areas[sure].sum() / _AREA_UNIT_PX]

    # Severe DR means many haemorrhages in every quadrant, so the emptiest quadrant counts.
    bleeds = lesions.spots[Lesion.HAEMORRHAGE]
    quadrants = np.bincount((bleeds.centres > fovea) @ [1, 2], minlength=4)
    amounts += [quadrants.min(), bleeds.areas.max(initial=0) / _AREA_UNIT_PX]

    logits = lesions.logits[Lesion.EXUDATE]
    rows, columns = np.divmod(np.flatnonzero(logits > 0), logits.shape[1])
    near = np.hypot(columns - fovea[0], rows - fovea[1]) < seen.scale_px / window.step
    near &= seen.fovea is not None
    sure_near = near & (logits[rows, columns] > _SURE)
    macular = np.array([near.sum(), sure_near.sum(), len(rows)]) / _AREA_UNIT_PX
    return Burden(np.log1p([*amounts, macular[1]]), np.log1p(macular))


def grade_retinopathy(burden: Burden, scores: Scores) -> Retinopathy:
    mild, referable, severe, proliferative = (
        model.probability(burden.overall) for model in scores.at_least_grade
    )
    severe = min(severe, referable)
    at_least = np.array([max(mild, referable), referable, severe, min(proliferative, severe)])
    return Retinopathy(
        score=round(referable, 4),
        severe_score=round(severe, 4),
        grade=int((at_least >= 0.5).sum()),
        maculopathy=bool(burden.macular[0] > 0 and scores.maculopathy(burden.macular) > 0),
    )
