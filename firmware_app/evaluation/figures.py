"""Every figure that a table's columns allow."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from firmware_app import statistics
from firmware_app.analysis.survey import FOVEA_DISTANCE_DISCS
from firmware_app.domain.decisions import Outcome
from firmware_app.evaluation.people import of_people
from firmware_app.evaluation.pooling import auc, operating_point, pooled, share
from firmware_app.evaluation.questions import DR_CODES, GLAUCOMA_CODES, QUESTIONS
from firmware_app.evaluation.retakes import of_retakes
from firmware_app.evaluation.trials import PATCH_CNN, PATCH_CNN_BIN, Trial
from firmware_app.photo.pixels import Array
from firmware_app.referral.policy import Policy
from firmware_app.statistics import Figure

_Trials = Sequence[Trial]
_Figures = Iterator[Figure | None]
_POSITIONS = {"disc_x", "disc_y", "fovea_x", "fovea_y"}


def figures(trials: _Trials, policy: Policy) -> list[Figure]:
    parts = (_landmarks, _healthy, _retina, _disc, _published, _masks, of_retakes)
    found = chain(*(part(trials) for part in parts), of_people(trials, policy))
    return headline_figures(trials) + [figure for figure in found if figure]


def headline_figures(trials: _Trials) -> list[Figure]:
    found = list(_gate(trials))
    for question in QUESTIONS:
        known = question.labelled(trials)
        found.append(auc(f"{question.name} AUC", known, question.score))
        if question.name != "Severe DR":  # an ungradable eye is referred, but not as urgent
            found += operating_point(question.name, known, question.answer)
    return [figure for figure in found if figure]


def _gate(trials: _Trials) -> _Figures:
    yield share("Macula gradable", [(t, t.dr is not None) for t in trials])
    yield share("Disc gradable", [(t, t.glaucoma is not None) for t in trials])
    yield share("Both gradable", [(t, t.is_complete) for t in trials])
    for name, gradable in (("Gradable passed", True), ("Ungradable stopped", False)):
        labelled = [t for t in trials if t.case.at_least("gradable", 1) is gradable]
        yield share(name, [(t, (t.dr is not None) == gradable) for t in labelled])


def _landmarks(trials: _Trials) -> _Figures:
    seen = [(t, t.findings.disc is not None) for t in trials if t.findings and (t.dr or t.glaucoma)]
    yield share("Disc found, where either part is gradable", seen)
    sides = [(t, bool(t.findings and t.findings.eye is t.case.eye)) for t in trials if t.case.eye]
    yield share("Side correct", sides)
    for part in ("disc", "fovea"):
        located = [(t, _is_near(t, part)) for t in trials if t.case.values.keys() >= _POSITIONS]
        yield share(f"{part.capitalize()} within a disc radius", located)


def _is_near(trial: Trial, part: str) -> bool:
    values = trial.case.values
    truth = {name: (values[f"{name}_x"], values[f"{name}_y"]) for name in ("disc", "fovea")}
    found = getattr(trial.findings, part, None)
    radius = math.dist(*truth.values()) / FOVEA_DISTANCE_DISCS / 2
    return found is not None and math.dist((found.x, found.y), truth[part]) < radius


def _healthy(trials: _Trials) -> _Figures:
    healthy = [t for t in trials if t.case.values.get("normal")]
    yield _called("Healthy eyes", healthy, Outcome.ROUTINE)
    yield share("Healthy eyes ungradable", [(t, not t.is_complete) for t in healthy])
    causes = {"DR": DR_CODES, "glaucoma": GLAUCOMA_CODES, "other finding": ("other_finding",)}
    for cause, codes in causes.items():
        yield share(f"Healthy eyes referred for {cause}", [(t, t.gives(*codes)) for t in healthy])


def _retina(trials: _Trials) -> _Figures:
    known = [(t, truth) for t in trials if (truth := t.case.maculopathy) is not None]
    yield from operating_point("Maculopathy", known, lambda t: t.dr.maculopathy if t.dr else None)
    graded = [(t, t.case.values["dr_grade"]) for t in trials if "dr_grade" in t.case.values]
    pairs = [(t, (grade, t.dr.grade) if t.dr else None) for t, grade in graded]
    yield pooled(
        "DR grade quadratic kappa", pairs, lambda rows: statistics.quadratic_kappa(*rows.T)
    )
    severe = [trial for trial, grade in graded if grade >= 3]
    yield _called("Grade 3-4", severe, Outcome.URGENT)
    yield _called("Grade 3-4", severe, Outcome.ROUTINE)
    yield _called("Grade 0-2", [trial for trial, grade in graded if grade < 3], Outcome.URGENT)
    others = [(t, t.gives("other_finding", *DR_CODES)) for t in trials if t.case.other_finding]
    yield share("Other findings sent to the retina clinic", others)


def _disc(trials: _Trials) -> _Figures:
    known = [(t, truth) for t in trials if (truth := t.case.at_least("glaucoma", 1)) is not None]
    name = "Glaucoma AUC"
    yield auc(f"{name}, cup ratio alone", known, lambda t: t.glaucoma.vcdr if t.glaucoma else None)
    yield auc(f"{name}, Hb index alone", known, lambda t: -t.laguna.index if t.laguna else None)
    measured = [(t, t.case.values["vcdr"]) for t in trials if "vcdr" in t.case.values]
    errors = [(t, abs(t.glaucoma.vcdr - truth) if t.glaucoma else None) for t, truth in measured]
    yield pooled("Cup ratio mean error", errors, np.mean)


def _published(trials: _Trials) -> _Figures:
    def score(t: Trial) -> float | None:
        published = t.findings.published if t.findings and t.dr else None
        return published.any_dr_score if published else None

    if any(score(t) is not None for t in trials):
        name = "Any DR by published count"
        known = [
            (t, truth) for t in trials if (truth := t.case.at_least("dr_grade", 1)) is not None
        ]
        yield auc(f"{name} AUC", known, score)
        yield from operating_point(
            name, known, lambda t: None if (s := score(t)) is None else s >= 0.5
        )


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
