from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.options import Json, Published
from firmware_app.cli.terminal import say, say_json, with_progress
from firmware_app.domain.errors import InputError

_REFUSALS_NAMED = 10


def evaluate(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", help="A row for each photograph.")
    ],
    split: Annotated[str | None, typer.Option(metavar="S", help="Only rows of this split.")] = None,
    photos: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the photographs are, if not beside the table."),
    ] = None,
    published: Published = False,
    as_json: Json = False,
) -> None:
    """Measure the shipped models on labelled photographs.

    Example: eyecamp evaluate idrid/labels.csv --split test
    """
    from firmware_app.evaluation.figures import figures
    from firmware_app.evaluation.labels import read_labels, require_files
    from firmware_app.evaluation.trials import run_trials
    from firmware_app.inference.bundle import load_bundle
    from firmware_app.screening.examine import Examiner
    from firmware_app.screening.home import home_folder, policy_in

    cases = read_labels(labels, split, photos)
    require_files(cases)
    if not any(case.values or case.masks or case.eye for case in cases):
        raise InputError(
            f"{labels} has no labels. Name its columns, for example, dr_grade, glaucoma or eye."
        )
    examiner = Examiner(load_bundle(), policy_in(home_folder()), published)
    trials = list(with_progress(run_trials(cases, examiner), len(cases), "Evaluating"))
    refused = [trial for trial in trials if trial.error]
    for trial in refused[:_REFUSALS_NAMED]:
        say(f"Refused, and counted as ungradable: {trial.case.photo}: {trial.error}", aside=True)
    if len(refused) == len(trials):
        raise InputError("None of the photographs could be read.")
    results = figures(trials, examiner.policy)
    bundle, policy = examiner.bundle.version, examiner.policy.version
    if as_json:
        say_json(
            {"photographs": len(trials), "bundle": bundle, "policy": policy, "figures": results}
        )
        return
    say(f"{len(trials)} photographs; bundle {bundle}; policy {policy}\n")
    width = max(len(figure.name) for figure in results)
    say(f"{'Measure':<{width}}  Value  95% interval  From")
    for f in results:
        say(f"{f.name:<{width}}  {f.value:.3f}  {f.low:.3f}-{f.high:.3f}   {f.count}")
