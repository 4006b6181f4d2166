"""The DR score, grade and maculopathy, from the lesions found and the second opinion."""

from dataclasses import dataclass

import numpy as np

from firmware_app.analysis.lesions import SURE, LesionMap
from firmware_app.analysis.second_opinion import Opinion
from firmware_app.analysis.survey import Survey
from firmware_app.domain.findings import Lesion, Retinopathy
from firmware_app.inference.fitted import Scores
from firmware_app.photo.pixels import Array

# Grades 2 and 3 are cut at the default policy's thresholds, the others for kappa on validation.
_GRADE_CUTS = (0.6, 0.45, 0.45, 0.3)
_AREA_UNIT_PX = 25.0  # about one microaneurysm


@dataclass(frozen=True)
class Burden:
    """Logarithms of counts and areas, each 0 in an eye without lesions."""

    overall: Array
    macular: Array
    """Exudate within one disc diameter of the fovea, and in all."""
    any_sure: bool


def lesion_burden(lesions: LesionMap, seen: Survey) -> Burden:
    window = lesions.view.window
    fovea = np.full(2, window.size / 2) if seen.fovea is None else window.from_source(seen.fovea)
    amounts = []
    for spots in lesions.spots.values():
        sure = spots.sure_areas
        amounts += [len(spots.areas), len(sure), sure.sum() / _AREA_UNIT_PX]

    # Severe DR means many haemorrhages in every quadrant, so the emptiest quadrant counts.
    bleeds = lesions.spots[Lesion.HAEMORRHAGE]
    quadrants = np.bincount((bleeds.centres > fovea) @ [1, 2], minlength=4)
    amounts += [quadrants.min(), bleeds.areas.max(initial=0) / _AREA_UNIT_PX]

    exudates = lesions.spots[Lesion.EXUDATE]
    rows, columns = np.divmod(exudates.pixels, window.size)
    near = np.hypot(columns - fovea[0], rows - fovea[1]) < seen.scale_px / window.step
    near &= seen.fovea is not None
    sure_near = near & (exudates.logits > SURE)
    macular = np.array([near.sum(), sure_near.sum(), len(rows)]) / _AREA_UNIT_PX
    any_sure = any(len(spots.sure_areas) for spots in lesions.spots.values())
    return Burden(np.log1p([*amounts, macular[1]]), np.log1p(macular), any_sure)


def grade_retinopathy(burden: Burden, opinion: Array, scores: Scores) -> Retinopathy:
    mild, referable, severe, proliferative = (
        model.probability(np.append(burden.overall, logit))
        for model, logit in zip(scores.at_least_grade, opinion, strict=False)
    )
    macular = np.append(burden.macular, opinion[Opinion.REFERABLE])
    severe = min(severe, referable)
    at_least = np.array([mild * burden.any_sure, referable, severe, min(proliferative, severe)])
    return Retinopathy(
        score=round(referable, 4),
        severe_score=round(severe, 4),
        grade=int(np.flatnonzero(at_least >= _GRADE_CUTS).max(initial=-1)) + 1,
        maculopathy=bool(burden.macular[0] > 0 and scores.maculopathy(macular) > 0),
    )
