from typing import Annotated

import typer

from firmware_app.cli.options import Json, Labels, Photos, Split
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json


def calibrate(
    labels: Labels,
    split: Split = None,
    photos: Photos = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the thresholds, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Set this device's thresholds from photographs that your own graders labelled.

    Example: eyecamp calibrate graded.xlsx --photos camera/
    """
    from firmware_app.cli.labelled import cases_in, say_figures, trials_of
    from firmware_app.evaluation.questions import QUESTIONS
    from firmware_app.evaluation.thresholds import choose, too_few
    from firmware_app.screening.examine import examiner_in
    from firmware_app.screening.home import POLICY, home_folder
    from firmware_app.screening.own_policy import change_policy

    cases, home = cases_in(labels, split, photos), home_folder()
    questions = [question for question in QUESTIONS if question.threshold]
    if all(shortfalls := [too_few(question, cases) for question in questions]):
        lines = (f"\n  {q.name}: {why}." for q, why in zip(questions, shortfalls, strict=True))
        raise InputError(f"There are too few labelled people. Nothing was changed.{''.join(lines)}")
    examiner = examiner_in(home)
    trials = trials_of(cases, examiner)
    choices = [choose(question, trials, examiner.policy) for question in questions]
    changes = {choice.setting: choice.after for choice in choices if choice.after}
    kept, saved = None, bool(changes) and not dry_run
    if saved:
        record = {examiner.bundle.version: changes}
        kept = change_policy(home, {"thresholds": changes, "calibration": record})
    if as_json:
        say_json({"photographs": len(trials), "saved": saved, "thresholds": choices})
    else:
        for question, choice in zip(questions, choices, strict=True):
            change = f"becomes {choice.after}" if choice.after else f"stays: {choice.refusal}"
            say(f"{question.name}: {choice.setting} {choice.before} {change}.")
            if choice.figures:
                say_figures(choice.figures, "  ")
    if not changes:
        raise InputError("No threshold could be set. Nothing was changed.")
    earlier = f" The earlier file is {kept}." if kept else ""
    say(
        f"\nSaved in {home / POLICY}.{earlier}" if saved else "\nNothing was changed.",
        aside=as_json,
    )
