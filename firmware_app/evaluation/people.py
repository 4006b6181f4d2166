"""Figures for whole people: both eyes, and all the rules together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Eye
from firmware_app.domain.visit import History
from firmware_app.evaluation.pooling import pooled, share
from firmware_app.evaluation.trials import Trial
from firmware_app.photo.pixels import Array
from firmware_app.referral.decide import Shot, decide_visit
from firmware_app.referral.policy import Policy
from firmware_app.statistics import Figure

PER_100 = {"referable DR": 5, "glaucoma": 3, "another finding": 2, "healthy eyes": 90}
"""An assumed camp of adults over 40."""
_HEALTHY = len(PER_100) - 1


def of_people(trials: Sequence[Trial], policy: Policy) -> Iterator[Figure | None]:
    by_patient = defaultdict(list)
    for trial in trials:
        by_patient[trial.case.patient].append(trial)
    people = [
        (own[0], group, _outcome(own, policy))
        for own in by_patient.values()
        if {t.case.eye for t in own} >= set(Eye) and (group := _group(own)) is not None
    ]
    healthy = [(t, outcome) for t, group, outcome in people if group == _HEALTHY]
    yield share("Healthy people sent home", [(t, o is Outcome.ROUTINE) for t, o in healthy])
    yield share("Healthy people referred", [(t, o.is_referral) for t, o in healthy])
    for number, name in enumerate(list(PER_100)[:_HEALTHY]):
        sent_home = [(t, o is Outcome.ROUTINE) for t, group, o in people if group == number]
        yield share(f"People with {name} sent home", sent_home)
    for name, counted in (
        ("Referrals per 100 people", (Outcome.URGENT, Outcome.REFER)),
        ("Referrals or retakes per 100 people", (Outcome.URGENT, Outcome.REFER, Outcome.RETAKE)),
    ):
        yield pooled(name, [(t, (g, o in counted)) for t, g, o in people], _per_100, "people")


def _group(own: Sequence[Trial]) -> int | None:
    """The first row of PER_100 that the labels put a person in."""
    cases = [trial.case for trial in own]
    fits = [
        any(case.referable_dr for case in cases),
        any(case.values.get("glaucoma") for case in cases),
        any(case.other_finding for case in cases),
        all(case.values.get("normal") for case in cases),
    ]
    return fits.index(True) if any(fits) else None


def _outcome(own: Sequence[Trial], policy: Policy) -> Outcome:
    shots = {
        eye: [Shot.given_for(eye, t.findings) for t in own if t.case.eye is eye] for eye in Eye
    }
    return decide_visit(shots, History(), None, policy).outcome


def _per_100(rows: Array) -> float:
    groups, counted = rows[:, 0].astype(int), rows[:, 1]
    sizes = np.bincount(groups, minlength=len(PER_100))
    if not sizes.all():
        return float("nan")
    return float(np.bincount(groups, counted) / sizes @ list(PER_100.values()))
