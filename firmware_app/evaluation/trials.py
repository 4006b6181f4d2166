"""Run each labelled photograph through the product, and keep only what the figures need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from firmware_app.analysis.exudates import EXUDATE_ABOVE
from firmware_app.analysis.lesions import NO_LESION
from firmware_app.analysis.optic_disc import filled
from firmware_app.analysis.pipeline import Analysis
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import (
    Findings,
    Glaucoma,
    Laguna,
    Lesion,
    OtherFinding,
    Retinopathy,
)
from firmware_app.evaluation.labels import Case
from firmware_app.photo.pixels import Array, Mask
from firmware_app.screening.examine import Examined, Examiner, side_by_side
from firmware_app.statistics import dice

BINS = 256
PATCH_CNN = "exudate (patch CNN)"
_BINS_A_LOGIT = BINS / (-2 * NO_LESION)
PATCH_CNN_BIN = int((EXUDATE_ABOVE - NO_LESION) * _BINS_A_LOGIT)


@dataclass
class Trial:
    case: Case
    findings: Findings | None = None
    outcome: Outcome = Outcome.RETAKE
    codes: frozenset[str] = frozenset()
    """Of the decision's reasons."""
    size: str = ""
    error: str | None = None
    dice: dict[str, float] = field(default_factory=dict)
    pixels: dict[str, Array] = field(default_factory=dict)
    """By lesion: (unmarked, marked) pixels of the experts' mask x rising bins of our score."""

    # A poor photograph keeps a score only when that is high, so such scores would flatter an AUC.
    @property
    def dr(self) -> Retinopathy | None:
        return self.findings.dr if self.findings and self.findings.quality.dr_gradable else None

    @property
    def other_finding(self) -> OtherFinding | None:
        return self.findings.other_finding if self.findings and self.dr else None

    @property
    def glaucoma(self) -> Glaucoma | None:
        seen = self.findings
        return seen.glaucoma if seen and seen.quality.disc_gradable else None

    @property
    def laguna(self) -> Laguna | None:
        return self.findings.laguna if self.findings else None

    @property
    def is_complete(self) -> bool:
        return self.dr is not None and self.glaucoma is not None

    def gives(self, *codes: str) -> bool:
        return not self.codes.isdisjoint(codes)


def run_trials(cases: Iterable[Case], examiner: Examiner) -> Iterator[Trial]:
    return side_by_side(partial(_trial, examiner), cases)


def _trial(examiner: Examiner, case: Case) -> Trial:
    """Masks are compared at the photograph's own size. Where we gave no answer, we missed."""
    result = examiner.examine(str(case.photo))
    if isinstance(result, Examined):
        analysis, decision = result.analysis, result.decision
        shape = analysis.measured.photo.file_shape
        codes = frozenset(reason.code for reason in decision.reasons)
        trial = Trial(case, analysis.findings, decision.outcome, codes, f"{shape[1]}x{shape[0]} px")
    else:
        analysis, trial, shape = None, Trial(case, error=result.error), None

    disc = analysis and analysis.findings.disc
    for part in ("disc", "cup"):
        if case.masks.get(part):
            outline = disc and (disc.outline if part == "disc" else disc.cup_outline)
            truth = case.mask(part, shape)
            trial.dice[part] = (
                dice(filled(np.array(outline), truth.shape), truth) if outline else 0.0
            )
    for kind in Lesion:
        if kind.value in case.masks:
            truth = case.mask(kind.value, shape)
            lesions = analysis.measured.lesions if analysis and analysis.findings.lesions else None
            trial.pixels[kind.value] = _tally(
                analysis, lesions.logits(kind) if lesions else None, truth
            )
            if kind is Lesion.EXUDATE and examiner.published:
                trial.pixels[PATCH_CNN] = _tally(
                    analysis, analysis.patch_exudates if analysis else None, truth
                )
    return trial


def _tally(analysis: Analysis | None, logits: Array | None, truth: Mask) -> Array:
    bins: Array = np.zeros(truth.shape, np.uint8)
    if analysis and analysis.measured.lesions and logits is not None:
        window, reduction = analysis.measured.lesions.view.window, analysis.measured.photo.reduction
        step = window.step * reduction
        x, y = (window.to_source(np.zeros(2)) + 0.5) * reduction - 0.5
        levels = ((logits - NO_LESION) * _BINS_A_LOGIT).clip(0, BINS - 1).astype(np.uint8)
        bins = cv2.warpAffine(levels, np.array([[step, 0, x], [0, step, y]]), truth.shape[::-1])
    marked = np.bincount(bins[truth], minlength=BINS)
    everything = sum(np.bincount(rows.ravel(), minlength=BINS) for rows in np.array_split(bins, 16))
    return np.stack([everything - marked, marked])
