import os
from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.options import Json, Labels, Photos, Published, RunBy, Split
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json


def evaluate(
    labels: Labels,
    split: Split = None,
    photos: Photos = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write the report here, not in eyecamp's home."),
    ] = None,
    published: Published = False,
    runtime: RunBy = None,
    as_json: Json = False,
) -> None:
    """Measure this device's models on labelled photographs, and write an HTML report.

    Example: eyecamp evaluate idrid/labels.csv --split test
    """
    from firmware_app.cli.labelled import cases_in, say_figures, trials_of
    from firmware_app.evaluation.figures import figures
    from firmware_app.evaluation.report import report_html
    from firmware_app.private_files import write_privately
    from firmware_app.screening.examine import examiner_in
    from firmware_app.screening.home import home_folder, reports_folder, unused_path

    cases, home = cases_in(labels, split, photos), home_folder()
    folder = _checked(report).parent if report else reports_folder(home)
    examiner = examiner_in(home, published, runtime)
    trials = trials_of(cases, examiner)
    results = figures(trials, examiner.policy)
    bundle, policy = examiner.bundle.version, examiner.policy.version
    page = report_html(labels.name + f", {split}" * bool(split), trials, results, examiner)
    report = report or unused_path(folder, "evaluation", ".html")
    if as_json:
        summary = {"photographs": len(trials), "bundle": bundle, "policy": policy}
        say_json(summary | {"figures": results, "report": str(report)})
    else:
        say(f"{len(trials)} photographs; bundle {bundle}; policy {policy}\n")
        say_figures(results)
    write_privately(report, page.encode(errors="replace"))
    say(f"\nReport: {report}", aside=as_json)


def _checked(report: Path) -> Path:
    """Before the long run, and so that a slip cannot replace the table or a photograph."""
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise InputError(f"The report must be a file whose name ends in .html, not {report}.")
    if not (report.parent.is_dir() and os.access(report.parent, os.W_OK)):
        raise InputError(f"The report cannot be written: {report.parent} is no writable folder.")
    return report
