"""Every figure that a table's columns allow."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from firmware_app.analysis.survey import FOVEA_DISTANCE_DISCS
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Glaucoma, Laguna, Lesion, Published, Retinopathy
from firmware_app.evaluation import statistics
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.pooling import Labelled, auc, operating_point, pooled, share
from firmware_app.evaluation.statistics import Figure
from firmware_app.evaluation.trials import PATCH_CNN, PATCH_CNN_BIN, Trial
from firmware_app.photo.pixels import Array
from firmware_app.referral.policy import Policy
from firmware_app.referral.signs import disc_signs, retina_signs

_Trials = Sequence[Trial]
_Figures = Iterator[Figure | None]
_POSITIONS = {"disc_x", "disc_y", "fovea_x", "fovea_y"}


def figures(trials: _Trials, policy: Policy) -> list[Figure]:
    found = [*_overall(trials), *_retinopathy(trials, policy), *_grades(trials)]
    found += [*_glaucoma(trials, policy), *_masks(trials)]
    return [figure for figure in found if figure]


# A poor photograph keeps its score only when that is high, so such scores would flatter an AUC.
def _dr(t: Trial) -> Retinopathy | None:
    return t.findings.dr if t.findings and t.findings.quality.dr_gradable else None


def _disc(t: Trial) -> Glaucoma | None:
    return t.findings.glaucoma if t.findings and t.findings.quality.disc_gradable else None


def _laguna(t: Trial) -> Laguna | None:
    return t.findings.laguna if t.findings else None


def _published(t: Trial) -> Published | None:
    return t.findings.published if t.findings and _dr(t) else None


def _overall(trials: _Trials) -> _Figures:
    yield share("Macula gradable", [(t, _dr(t) is not None) for t in trials])
    yield share("Disc gradable", [(t, _disc(t) is not None) for t in trials])
    sides = [(t, bool(t.findings and t.findings.eye is t.case.eye)) for t in trials if t.case.eye]
    yield share("Side correct", sides)
    healthy = [t for t in trials if t.case.values.get("normal")]
    yield _called("Healthy eyes", healthy, Outcome.ROUTINE)
    for part in ("disc", "fovea"):
        located = [(t, _is_near(t, part)) for t in trials if t.case.values.keys() >= _POSITIONS]
        yield share(f"{part.capitalize()} within a disc radius", located)


def _is_near(trial: Trial, part: str) -> bool:
    values = trial.case.values
    truth = {name: (values[f"{name}_x"], values[f"{name}_y"]) for name in ("disc", "fovea")}
    found = getattr(trial.findings, part, None)
    radius = math.dist(*truth.values()) / FOVEA_DISTANCE_DISCS / 2
    return found is not None and math.dist((found.x, found.y), truth[part]) < radius


def _retinopathy(trials: _Trials, policy: Policy) -> _Figures:
    for name, known in (
        ("Referable DR", _labelled(trials, lambda case: case.referable_dr)),
        ("Haemorrhage or exudate", _labelled(trials, _has_plain_lesions)),
    ):
        yield auc(f"{name} AUC", known, _dr, lambda dr: dr.score)
        yield from operating_point(name, known, _dr, lambda dr: any(retina_signs(dr, None, policy)))
    oedema = _at_least(trials, "oedema_risk", 2)
    yield from operating_point("Maculopathy", oedema, _dr, lambda dr: dr.maculopathy)
    if any(map(_published, trials)):
        name, any_dr = "Any DR by published count", _at_least(trials, "dr_grade", 1)
        yield auc(f"{name} AUC", any_dr, _published, lambda count: count.any_dr_score)
        yield from operating_point(name, any_dr, _published, lambda c: c.any_dr_score >= 0.5)


def _grades(trials: _Trials) -> _Figures:
    graded = [(t, t.case.values["dr_grade"]) for t in trials if "dr_grade" in t.case.values]
    pairs = [(t, (grade, dr.grade) if (dr := _dr(t)) else None) for t, grade in graded]
    yield pooled(
        "DR grade quadratic kappa", pairs, lambda rows: statistics.quadratic_kappa(*rows.T)
    )
    severe = [trial for trial, grade in graded if grade >= 3]
    yield _called("Grade 3-4", severe, Outcome.URGENT)
    yield _called("Grade 3-4", severe, Outcome.ROUTINE)
    yield _called("Grade 0-2", [trial for trial, grade in graded if grade < 3], Outcome.URGENT)


def _has_plain_lesions(case: Case) -> bool | None:
    """Haemorrhage or exudate, against no lesion at all."""
    flags = {kind: case.values.get(f"has_{kind.value}") for kind in Lesion}
    plain = (flags[Lesion.HAEMORRHAGE], flags[Lesion.EXUDATE])
    if any(plain):
        return True
    return False if plain == (0, 0) and not any(flags.values()) else None


def _glaucoma(trials: _Trials, policy: Policy) -> _Figures:
    known = _at_least(trials, "glaucoma", 1)
    yield auc("Glaucoma AUC", known, _disc, lambda disc: disc.score)
    yield from operating_point("Glaucoma", known, _disc, lambda d: any(disc_signs(d, None, policy)))
    yield auc("Glaucoma AUC, cup ratio alone", known, _disc, lambda disc: disc.vcdr)
    yield auc("Glaucoma AUC, Hb index alone", known, _laguna, lambda laguna: -laguna.index)
    measured = [(t, _disc(t), t.case.values["vcdr"]) for t in trials if "vcdr" in t.case.values]
    errors = [(t, abs(disc.vcdr - truth) if disc else None) for t, disc, truth in measured]
    yield pooled("Cup ratio mean error", errors, np.mean)


def _masks(trials: _Trials) -> _Figures:
    for part in ("disc", "cup"):
        overlaps = [(t, t.dice[part]) for t in trials if part in t.dice]
        yield pooled(f"{part.capitalize()} Dice", overlaps, np.mean)
    for kind in dict.fromkeys(kind for trial in trials for kind in trial.pixels):
        counts = [(t, t.pixels[kind]) for t in trials if kind in t.pixels]
        name = (kind[0].upper() + kind[1:]).replace("_", " ")
        yield pooled(f"{name} AUPR", counts, lambda rows: statistics.average_precision(rows.sum(0)))
        if kind == PATCH_CNN:
            yield pooled(f"{name} pixel error", counts, _pixel_error)


def _pixel_error(rows: Array) -> float:
    unmarked, marked = rows.sum(axis=0)
    return float((unmarked[PATCH_CNN_BIN:].sum() + marked[:PATCH_CNN_BIN].sum()) / rows.sum())


def _called(who: str, trials: _Trials, outcome: Outcome) -> Figure | None:
    return share(f"{who} called {outcome.value}", [(t, t.outcome is outcome) for t in trials])


def _labelled(trials: _Trials, label: Callable[[Case], bool | None]) -> Labelled:
    return [(trial, truth) for trial in trials if (truth := label(trial.case)) is not None]


def _at_least(trials: _Trials, column: str, least: int) -> Labelled:
    return [(t, t.case.values[column] >= least) for t in trials if column in t.case.values]
