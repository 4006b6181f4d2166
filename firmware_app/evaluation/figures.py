"""Every figure that a table's columns allow.

Refusing a hard photograph must not flatter a figure: an ungradable counts as a referral in
sensitivity and specificity, and every AUC says how many photographs it left out.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from firmware_app.analysis.survey import FOVEA_DISTANCE_DISCS
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Findings
from firmware_app.evaluation import statistics
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.statistics import Figure
from firmware_app.evaluation.trials import PATCH_CNN, PATCH_CNN_BIN, Trial
from firmware_app.photo.pixels import Array
from firmware_app.referral.policy import Policy
from firmware_app.referral.signs import disc_signs, retina_signs

_Trials = Sequence[Trial]
_Labelled = list[tuple[Trial, bool]]
_Figures = Iterator[Figure | None]
_Score = Callable[[Findings], float | None]


def figures(trials: _Trials, policy: Policy) -> list[Figure]:
    groups = (
        _overall(trials),
        _retinopathy(trials, policy),
        _glaucoma(trials, policy),
        _masks(trials),
    )
    return [figure for group in groups for figure in group if figure]


def _overall(trials: _Trials) -> _Figures:
    seen = [trial.findings for trial in trials]
    yield _share("Macula gradable", [bool(f and f.quality.dr_gradable) for f in seen])
    yield _share("Disc gradable", [bool(f and f.quality.disc_gradable) for f in seen])
    sided = [t for t in trials if t.case.eye]
    yield _share("Side correct", [bool(t.findings and t.findings.eye is t.case.eye) for t in sided])
    healthy = [t for t in trials if t.case.values.get("normal")]
    yield _share("Healthy eyes called routine", [t.outcome is Outcome.ROUTINE for t in healthy])
    for part in ("disc", "fovea"):
        columns = {"disc_x", "disc_y", "fovea_x", "fovea_y"}
        located = [_is_near(t, part) for t in trials if columns <= t.case.values.keys()]
        yield _share(f"{part.capitalize()} within a disc radius", located)


def _is_near(trial: Trial, part: str) -> bool:
    truth = {
        p: (trial.case.values[f"{p}_x"], trial.case.values[f"{p}_y"]) for p in ("disc", "fovea")
    }
    found = getattr(trial.findings, part, None)
    radius = math.dist(*truth.values()) / FOVEA_DISTANCE_DISCS / 2
    return found is not None and math.dist((found.x, found.y), truth[part]) < radius


def _retinopathy(trials: _Trials, policy: Policy) -> _Figures:
    def passed(f: Findings) -> bool:
        return bool(f.dr and not any(retina_signs(f.dr, None, policy)))

    referable = _labelled(trials, lambda case: case.referable_dr)
    yield _auc("Referable DR AUC", referable, lambda f: f.dr.score if f.dr else None)
    yield from _operating_point("Referable DR", referable, passed)
    plain = _labelled(trials, _has_plain_lesions)
    yield _auc("Haemorrhage or exudate AUC", plain, lambda f: f.dr.score if f.dr else None)
    yield from _operating_point("Haemorrhage or exudate", plain, passed)

    graded = [(t, t.case.values["dr_grade"]) for t in trials if "dr_grade" in t.case.values]
    pairs = [
        (t, (grade, t.findings.dr.grade)) for t, grade in graded if t.findings and t.findings.dr
    ]
    yield _over("DR grade quadratic kappa", pairs, lambda rows: statistics.quadratic_kappa(*rows.T))
    severe = [trial.outcome for trial, grade in graded if grade >= 3]
    yield _share("Grade 3-4 called urgent", [outcome is Outcome.URGENT for outcome in severe])
    yield _share("Grade 3-4 called routine", [outcome is Outcome.ROUTINE for outcome in severe])
    yield _share(
        "Grade 0-2 called urgent", [t.outcome is Outcome.URGENT for t, g in graded if g < 3]
    )
    oedema = _labelled(trials, lambda case: _label(case, "oedema_risk", 2))
    yield from _operating_point(
        "Maculopathy", oedema, lambda f: bool(f.dr and not f.dr.maculopathy)
    )

    if any(trial.findings and trial.findings.published for trial in trials):
        any_dr, name = (
            _labelled(trials, lambda c: _label(c, "dr_grade", 1)),
            "Any DR by published count",
        )
        yield _auc(
            f"{name} AUC", any_dr, lambda f: f.published.any_dr_score if f.published else None
        )
        yield from _operating_point(
            name, any_dr, lambda f: bool(f.published and f.published.any_dr_score < 0.5)
        )


def _has_plain_lesions(case: Case) -> bool | None:
    """Haemorrhage or exudate, against no lesion at all."""
    flags = {name: value for name, value in case.values.items() if name.startswith("has_")}
    if flags.get("has_haemorrhage") or flags.get("has_exudate"):
        return True
    return False if flags and not any(flags.values()) else None


def _glaucoma(trials: _Trials, policy: Policy) -> _Figures:
    known = _labelled(trials, lambda case: _label(case, "glaucoma", 1))
    yield _auc("Glaucoma AUC", known, lambda f: f.glaucoma.score if f.glaucoma else None)
    yield from _operating_point(
        "Glaucoma",
        known,
        lambda f: bool(f.glaucoma and not any(disc_signs(f.glaucoma, None, policy))),
    )
    yield _auc(
        "Glaucoma AUC, cup ratio alone", known, lambda f: f.glaucoma.vcdr if f.glaucoma else None
    )
    yield _auc(
        "Glaucoma AUC, Hb index alone", known, lambda f: -f.laguna.index if f.laguna else None
    )
    errors = [
        (t, abs(t.findings.glaucoma.vcdr - t.case.values["vcdr"]))
        for t in trials
        if "vcdr" in t.case.values and t.findings and t.findings.glaucoma
    ]
    yield _over("Cup ratio mean error", errors, np.mean)


def _masks(trials: _Trials) -> _Figures:
    for part in ("disc", "cup"):
        overlaps = [(t, t.dice[part]) for t in trials if part in t.dice]
        yield _over(f"{part.capitalize()} Dice", overlaps, np.mean)
    for kind in dict.fromkeys(kind for trial in trials for kind in trial.pixels):
        counts = [(t, t.pixels[kind]) for t in trials if kind in t.pixels]
        name = (kind[0].upper() + kind[1:]).replace("_", " ")
        yield _over(
            f"{name} AUPR", counts, lambda rows: statistics.average_precision(rows.sum(axis=0))
        )
        if kind == PATCH_CNN:
            yield _over(f"{name} pixel error", counts, _pixel_error)


def _pixel_error(rows: Array) -> float:
    unmarked, marked = rows.sum(axis=0)
    return float((unmarked[PATCH_CNN_BIN:].sum() + marked[:PATCH_CNN_BIN].sum()) / rows.sum())


def _label(case: Case, name: str, at_least: int) -> bool | None:
    return case.values[name] >= at_least if name in case.values else None


def _labelled(trials: _Trials, label: Callable[[Case], bool | None]) -> _Labelled:
    return [(trial, truth) for trial in trials if (truth := label(trial.case)) is not None]


def _share(name: str, outcomes: list[bool]) -> Figure | None:
    return statistics.proportion(name, outcomes) if outcomes else None


def _operating_point(name: str, known: _Labelled, passed: Callable[[Findings], bool]) -> _Figures:
    answers = [(truth, bool(t.findings and passed(t.findings))) for t, truth in known]
    yield _share(f"{name} sensitivity", [not cleared for truth, cleared in answers if truth])
    yield _share(f"{name} specificity", [cleared for truth, cleared in answers if not truth])


def _auc(name: str, known: _Labelled, score: _Score) -> Figure | None:
    scored = [
        (trial, (truth, value))
        for trial, truth in known
        if trial.findings and (value := score(trial.findings)) is not None
    ]
    count = f"{len(scored)} of {len(known)} graded, {sum(row[0] for _, row in scored)} positive"
    return _over(name, scored, lambda rows: statistics.auc(*rows.T), count)


def _over(
    name: str,
    rows: Sequence[tuple[Trial, object]],
    measure: Callable[[Array], object],
    count: str | None = None,
) -> Figure | None:
    if not rows:
        return None
    values = np.array([value for _, value in rows], float)
    return statistics.bootstrap(
        name,
        lambda chosen: float(np.asarray(measure(values[chosen]))),
        [trial.case.patient for trial, _ in rows],
        count or f"{len(rows)} photographs",
    )
