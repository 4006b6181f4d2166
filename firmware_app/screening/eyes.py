"""What a visit's photographs say about one eye, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

from firmware_app.domain.findings import Eye, Findings, Glaucoma, Laguna, Retinopathy
from firmware_app.records.visits import Photograph
from firmware_app.referral.decide import best_disc, is_complete
from firmware_app.screening.casework import trusted


@dataclass(frozen=True)
class EyeResult:
    """The worst retina and the clearest disc, of the photographs that can vouch for the eye."""

    tries: int
    complete: bool
    dr: Retinopathy | None
    other_score: float | None
    glaucoma: Glaucoma | None
    laguna: Laguna | None
    shown: Photograph | None
    """The one that says most."""


def eye_result(photographs: Sequence[Photograph], eye: Eye) -> EyeResult:
    seen = trusted(photographs, eye)
    by_clarity = sorted(seen, key=lambda findings: -findings.quality.disc_clarity)
    telling = max(
        seen, key=lambda f: f.dr.score if f.dr else f.quality.disc_clarity - 2, default=None
    )
    return EyeResult(
        tries=len(seen),
        complete=is_complete(seen),
        dr=telling.dr if telling else None,
        other_score=max((f.other_finding.score for f in seen if f.other_finding), default=None),
        glaucoma=best_disc(seen),
        laguna=next((findings.laguna for findings in by_clarity if findings.laguna), None),
        shown=next((p for p in photographs if telling and p.findings is telling), None),
    )


def verdict(findings: Findings | None, doubt: str | None, eye_complete: bool = False) -> str:
    """What to tell the technician about one photograph, while the person is still seated."""
    if doubt or findings is None:
        return f"RETAKE, because {doubt}"
    macula, disc = findings.quality.dr_gradable, findings.quality.disc_gradable
    if macula and disc:
        return "GOOD"
    good = "GOOD for the macula" if macula else "GOOD for the disc" if disc else ""
    because = f"because {findings.quality.advice[0]}"
    if eye_complete:
        return good or f"not needed ({findings.quality.advice[0].partition(':')[0]})"
    return f"{good}. RETAKE, {because}" if good else f"RETAKE, {because}"
