"""The steps that `evaluate` and `calibrate` share."""

from collections.abc import Sequence
from pathlib import Path

from firmware_app.domain.errors import InputError
from firmware_app.evaluation.labels import Case, read_labels
from firmware_app.evaluation.locate import located
from firmware_app.evaluation.trials import Trial, run_trials
from firmware_app.screening.examine import Examiner
from firmware_app.statistics import Figure
from firmware_app.terminal import say, with_progress

_REFUSALS_NAMED = 10


def cases_in(table: Path, split: str | None, photos: Path | None) -> list[Case]:
    labels = read_labels(table, split, photos)
    if labels.unused_columns:
        say(f"Columns not used: {', '.join(labels.unused_columns)}", aside=True)
    if not any(case.values or case.masks or case.eye for case in labels.cases):
        raise InputError(
            f"{table} has no labels. Name its columns, for example, dr_grade, glaucoma or eye."
        )
    return located(labels.cases, photos or table.parent)


def trials_of(cases: list[Case], examiner: Examiner) -> list[Trial]:
    trials = list(with_progress(run_trials(cases, examiner), len(cases), "Analysing"))
    refused = [trial for trial in trials if trial.error]
    for trial in refused[:_REFUSALS_NAMED]:
        say(f"Refused, and counted as ungradable: {trial.case.photo}: {trial.error}", aside=True)
    if len(refused) == len(trials):
        raise InputError("None of the photographs could be read.")
    return trials


def say_figures(figures: Sequence[Figure], indent: str = "") -> None:
    width = max(len(figure.name) for figure in figures)
    say(f"{indent}{'Measure':<{width}}   Value  95% interval   From")
    for f in figures:
        interval = f"{f.low:.3f}-{f.high:.3f}"
        say(f"{indent}{f.name:<{width}}  {f.value:6.3f}  {interval:<13}  {f.count}")
