"""The yes-or-no questions that screening answers, each with its score and its threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.trials import Trial
from firmware_app.photo.pixels import Array


@dataclass(frozen=True)
class Question:
    name: str
    truth: Callable[[Case], bool | None]
    score: Callable[[Trial], float | None]
    """None for a photograph that was not graded."""
    codes: tuple[str, ...]
    """The reasons to refer that answer yes."""
    threshold: str | None = None
    """The policy's name for it, if a programme's labels can set it."""
    wanted_sensitivity: float = 0.0

    def labelled(self, trials: Sequence[Trial]) -> list[tuple[Trial, bool]]:
        return [(t, truth) for t in trials if (truth := self.truth(t.case)) is not None]

    def graded(self, trials: Sequence[Trial]) -> list[tuple[Trial, bool, float]]:
        labelled = self.labelled(trials)
        return [(t, truth, s) for t, truth in labelled if (s := self.score(t)) is not None]

    def arrays(self, trials: Sequence[Trial]) -> tuple[Array, Array]:
        """The truth and the score of each graded photograph."""
        rows = self.graded(trials)
        return np.array([row[1] for row in rows], bool), np.array([row[2] for row in rows])

    def answer(self, trial: Trial) -> bool | None:
        return None if self.score(trial) is None else trial.gives(*self.codes)


DR_CODES = ("moderate_dr", "severe_dr", "maculopathy")
GLAUCOMA_CODES = ("glaucoma_score", "cup_ratio")


def _dr_score(trial: Trial) -> float | None:
    return trial.dr.score if trial.dr else None


QUESTIONS = (
    Question("Referable DR", lambda case: case.referable_dr, _dr_score, DR_CODES, "dr_score", 0.92),
    Question("Haemorrhage or exudate", lambda case: case.plain_lesions, _dr_score, DR_CODES),
    Question(
        "Severe DR",
        lambda case: case.at_least("dr_grade", 3),
        lambda trial: trial.dr.severe_score if trial.dr else None,
        ("severe_dr",),
        "severe_dr_score",
        0.85,
    ),
    Question(
        "Other finding",
        lambda case: case.other_finding,
        lambda trial: trial.other_finding.score if trial.other_finding else None,
        ("other_finding",),
        "other_finding_score",
        0.85,
    ),
    Question(
        "Glaucoma",
        lambda case: case.at_least("glaucoma", 1),
        lambda trial: trial.glaucoma.score if trial.glaucoma else None,
        GLAUCOMA_CODES,
        "glaucoma_score",
        0.85,
    ),
)
