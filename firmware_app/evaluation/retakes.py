"""How well two photographs of one eye agree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from firmware_app import statistics
from firmware_app.domain.decisions import Outcome
from firmware_app.evaluation.pooling import pooled
from firmware_app.evaluation.trials import Trial
from firmware_app.statistics import Figure

_MEASURES: dict[str, Callable[[Trial], float | None]] = {
    "cup ratio": lambda t: t.glaucoma.vcdr if t.glaucoma else None,
    "glaucoma score": lambda t: t.glaucoma.score if t.glaucoma else None,
    "Hb index": lambda t: t.laguna.index if t.laguna else None,
    "DR score": lambda t: t.dr.score if t.dr else None,
}


def of_retakes(trials: Sequence[Trial]) -> Iterator[Figure | None]:
    by_eye = defaultdict(list)
    for trial in trials:
        if trial.case.eye:
            by_eye[trial.case.patient, trial.case.eye].append(trial)
    pairs = [own[:2] for own in by_eye.values() if len(own) > 1]

    def paired(measure: Callable[[Trial], float | None]) -> list[tuple[Trial, object | None]]:
        both = [(a, (measure(a), measure(b))) for a, b in pairs]
        return [(trial, None if None in values else values) for trial, values in both]

    for name, measure in _MEASURES.items():
        yield pooled(f"Retake ICC, {name}", paired(measure), statistics.icc, "eyes")
    decisions: dict[str, Callable[[Trial], float | None]] = {
        "decision": lambda t: list(Outcome).index(t.outcome),
        "referral, both gradable": lambda t: t.outcome.is_referral if t.is_complete else None,
    }
    for name, decision in decisions.items():
        yield pooled(f"Retake kappa, {name}", paired(decision), statistics.kappa, "eyes")
