"""The evaluation as one HTML file that needs nothing else."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
import numpy as np

from firmware_app.domain.labels import lookup_key
from firmware_app.evaluation import curves
from firmware_app.evaluation.figures import headline_figures
from firmware_app.evaluation.people import PER_100
from firmware_app.evaluation.questions import QUESTIONS, Question
from firmware_app.evaluation.trials import Trial
from firmware_app.photo.pixels import Array
from firmware_app.reports.overlay import overlay_jpeg
from firmware_app.screening.examine import Examined, Examiner, side_by_side
from firmware_app.statistics import Figure

_WORST = 4
_MOST_CAMERAS = 8
_FEWEST_OF_A_SIZE = 10


@dataclass(frozen=True)
class _Mistake:
    trial: Trial
    score: float
    jpeg_base64: str


@dataclass(frozen=True)
class _Section:
    name: str
    confusion: Counter[tuple[bool, bool | None]]
    """By truth and answer."""
    charts: dict[str, Array]
    """Empty unless both classes were graded."""
    mistakes: dict[str, list[_Mistake]]


def report_html(
    title: str, trials: Sequence[Trial], results: Sequence[Figure], examiner: Examiner
) -> str:
    cameras = _by_camera(trials)
    by_camera = {
        f"{name} ({len(own)})": {figure.name: figure for figure in headline_figures(own)}
        for name, own in cameras.items()
    }
    graded = [t for t in trials if "dr_grade" in t.case.values]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html").render(
        title=title,
        trials=trials,
        bundle=examiner.bundle.version,
        policy=examiner.policy,
        figures=results,
        per_100=PER_100,
        sections=[_section(q, trials, examiner) for q in QUESTIONS if q.labelled(trials)],
        grades=Counter((t.case.values["dr_grade"], t.dr.grade if t.dr else None) for t in graded),
        cameras=by_camera,
        camera_measures=list({name: None for own in by_camera.values() for name in own}),
    )


def _by_camera(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    """By the table's column or, without one, by the size of the files."""
    named = any(trial.case.camera for trial in trials)
    groups = defaultdict(list)
    for trial in trials:
        groups[lookup_key(trial.case.camera) if named else trial.size].append(trial)
    cameras: dict[str, list[Trial]] = defaultdict(list)
    for rank, own in enumerate(sorted(groups.values(), key=len, reverse=True)):
        name = own[0].case.camera if named else own[0].size
        few = not named and len(own) < _FEWEST_OF_A_SIZE and len(groups) > 1
        cameras[name if name and rank < _MOST_CAMERAS and not few else "The rest"] += own
    return cameras


def _section(question: Question, trials: Sequence[Trial], examiner: Examiner) -> _Section:
    confusion = Counter((truth, question.answer(t)) for t, truth in question.labelled(trials))
    truth, scores = question.arrays(trials)
    charts = {}
    if truth.any() and not truth.all():
        hits, alarms = confusion[True, True], confusion[False, True]
        charts = {
            "roc": curves.roc(truth, scores),
            "roc_point": np.array([alarms / (~truth).sum(), hits / truth.sum()]),
            "precision": curves.precision_recall(truth, scores),
            "calibration": curves.calibration(truth, scores),
        }
    rising = sorted(question.graded(trials), key=lambda row: row[2])
    wrong = [(t, truth, score) for t, truth, score in rising if question.answer(t) != truth]
    worst = {
        "Worst misses": [(t, score) for t, truth, score in wrong if truth],
        "Worst false alarms": [(t, score) for t, truth, score in reversed(wrong) if not truth],
    }
    mistakes = {name: list(_pictured(rows[:_WORST], examiner)) for name, rows in worst.items()}
    return _Section(question.name, confusion, charts, mistakes)


def _pictured(rows: Sequence[tuple[Trial, float]], examiner: Examiner) -> Iterator[_Mistake]:
    pictures = side_by_side(partial(_picture, examiner), [trial for trial, _ in rows])
    return (_Mistake(*row, picture) for row, picture in zip(rows, pictures, strict=True))


def _picture(examiner: Examiner, trial: Trial) -> str:
    """Drawn afresh, since keeping every photograph's pixels would fill the memory."""
    result = examiner.examine(str(trial.case.photo))
    if not isinstance(result, Examined):
        return ""
    return base64.b64encode(overlay_jpeg(result.analysis, trial.outcome.value.upper())).decode()
