"""Results in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from firmware_app.domain.decisions import Outcome, Reason
from firmware_app.domain.verdicts import GRADES

NOT_APPROVED = "eyecamp is a screening aid without regulatory approval. It does not diagnose."
_HEADLINES = {
    Outcome.URGENT: "URGENT: see an eye doctor urgently",
    Outcome.REFER: "REFER: see an eye doctor",
    Outcome.RETAKE: "RETAKE: more photographs are needed",
    Outcome.ROUTINE: "ROUTINE: no referral",
}


def decision_lines(outcome: Outcome, reasons: Sequence[Reason]) -> Iterator[str]:
    yield _HEADLINES[outcome]
    for reason in reasons:
        eye = f"{reason.eye.value} eye: " if reason.eye else ""
        yield f"  - {eye}{reason.text}{_next_step(reason)}"


def _next_step(reason: Reason) -> str:
    days = reason.within_days
    if days is None:
        return ""
    when = "today" if days == 0 else f"within {days} day{'s' * (days > 1)}"
    return f". {reason.clinic or 'Screen again'}, {when}."


def photograph_lines(report: Mapping[str, Any]) -> Iterator[str]:
    """The measurements in one line of `analyse --json`."""
    if report["status"] == "refused":
        yield f"REFUSED: {report['error']}"
        return
    dr, lesions, glaucoma, laguna = (report[key] for key in ("dr", "lesions", "glaucoma", "laguna"))
    rows = {
        "Eye": report["eye"] or "not known",
        "DR": dr
        and f"grade {dr['grade']} ({GRADES[dr['grade']]}), score {dr['score']:.2f}"
        + ", maculopathy" * dr["maculopathy"],
        "Lesions": lesions
        and f"microaneurysms {lesions['microaneurysms']}, haemorrhages {lesions['haemorrhages']}, "
        f"cotton wool {lesions['cotton_wool_spots']}, exudate {lesions['exudate_fraction']:.2%}",
        "Other": (other := report["other_finding"]) and f"score {other['score']:.2f}",
        "Glaucoma": glaucoma and f"score {glaucoma['score']:.2f}, cup ratio {glaucoma['vcdr']:.2f}",
        "Disc Hb": laguna and f"{laguna['total_hb']:.0f}%, index {laguna['index']:+.1f}",
    }
    if papers := report["published"]:
        rows["Published"] = (
            f"microaneurysms {papers['microaneurysms']} (any DR {papers['any_dr_score']:.2f}), "
            f"exudate {papers['exudate_fraction']:.2%}"
        )
    yield from (f"{name:<10}{value or 'not measured'}" for name, value in rows.items())
