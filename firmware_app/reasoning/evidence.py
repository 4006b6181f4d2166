"""What our own analysis says of each manifestation that it can look for."""

import numpy as np

from firmware_app.analysis.lesions import SURE, Spots
from firmware_app.analysis.pipeline import Analysis
from firmware_app.domain.findings import Lesion
from firmware_app.photo.pixels import Array
from firmware_app.reasoning.beliefs import ABSENT

MEASURED = {
    "microaneurysms": ("few", "many"),
    "haemorrhages": ("few", "many"),
    "haemorrhage pattern": ("macula", "one quadrant", "one half", "all quadrants"),
    "exudates": ("few", "many"),
    "macular exudates": ("present",),
    "cotton wool": ("few", "many"),
    "disc pallor": ("present",),
    "diabetic pattern": ("background", "proliferative"),
    "other abnormality": ("present",),
}
"""With the states that each can be found in, besides absent."""
_MANY = {
    "microaneurysms": (Lesion.MICROANEURYSM, 6),
    "haemorrhages": (Lesion.HAEMORRHAGE, 8),
    "exudates": (Lesion.EXUDATE, 10),
    "cotton wool": (Lesion.COTTON_WOOL, 3),
}
_PATTERN_AREA_PX = 600
_PALE_HB = 45.0
_ABNORMAL = 0.4  # the default policy's threshold


def measured_evidence(analysis: Analysis) -> dict[str, str]:
    """What could not be graded was not looked for."""
    findings, seen, lesions = analysis.findings, analysis.measured.seen, analysis.measured.lesions
    evidence = {}
    if findings.laguna:
        evidence["disc pallor"] = _flag(findings.laguna.total_hb < _PALE_HB)
    if not (findings.dr and lesions):
        return evidence
    other = findings.other_finding is not None and findings.other_finding.score >= _ABNORMAL
    real = findings.dr.grade > 0 or other  # healthy retinas show a few false spots too
    for name, (kind, many) in _MANY.items():
        count = len(lesions.spots[kind].sure_areas) * real
        evidence[name] = "many" if count >= many else "few" if count else ABSENT
    window = lesions.view.window
    fovea = np.full(2, window.size / 2) if seen.fovea is None else window.from_source(seen.fovea)
    pattern = _pattern(lesions.spots[Lesion.HAEMORRHAGE], fovea, seen.scale_px / window.step)
    diabetic = "proliferative" if findings.dr.grade == 4 else "background"
    return evidence | {
        "haemorrhage pattern": pattern if real else ABSENT,
        "macular exudates": _flag(findings.dr.maculopathy),
        "diabetic pattern": diabetic if findings.dr.grade else ABSENT,
        "other abnormality": _flag(other),
    }


def _pattern(bleeds: Spots, fovea: Array, disc_px: float) -> str:
    sure = bleeds.peaks > SURE
    areas, offsets = bleeds.areas[sure], bleeds.centres[sure] - fovea
    if areas.sum() < _PATTERN_AREA_PX:
        return ABSENT
    shares = np.bincount((offsets > 0) @ [1, 2], areas, 4) / areas.sum()
    if areas[np.hypot(*offsets.T) < 1.2 * disc_px].sum() > 0.7 * areas.sum():
        return "macula"
    if max(shares[:2].sum(), shares[2:].sum()) > 0.9:
        return "one quadrant" if shares.max() > 0.7 else "one half"
    return "all quadrants"


def _flag(present: bool) -> str:
    return "present" if present else ABSENT
