from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from firmware_app.cli.options import Json, Overlays, Published, RunBy
from firmware_app.domain.errors import InputError
from firmware_app.reports.summaries import decision_lines, photograph_lines
from firmware_app.terminal import say, say_json, with_progress


def analyse(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photographs or folders.")],
    as_json: Json = False,
    overlays: Overlays = None,
    published: Published = False,
    runtime: RunBy = None,
) -> None:
    """Analyse photographs, storing nothing.

    A refused file does not stop the rest; the exit status is then 1.

    Example: eyecamp analyse DCIM --overlays pictures
    """
    from firmware_app.photo.files import list_photographs
    from firmware_app.screening.examine import Examined, examiner_in, side_by_side
    from firmware_app.screening.home import home_folder
    from firmware_app.screening.overlays import overlay_paths, save_overlay

    examiner = examiner_in(home_folder(), published, runtime)
    listing = list_photographs(paths)
    files = listing.photographs
    pictures = list(overlay_paths(files, overlays)) if overlays else [None] * len(files)

    unsaved: list[str] = []

    def report_on(job: tuple[str, Path | None]) -> dict[str, Any]:
        file, picture = job
        result = examiner.examine(file)
        if picture and isinstance(result, Examined):
            try:
                save_overlay(result, picture)
            except InputError as error:
                unsaved.append(str(error))
                return examiner.as_json(result)
            return examiner.as_json(result) | {"overlay": str(picture)}
        return examiner.as_json(result)

    tally: Counter[str] = Counter()
    reports = side_by_side(report_on, zip(files, pictures, strict=True))
    for report in with_progress(reports, len(files), "Analysing"):
        tally[report["decision"].value if "decision" in report else "refused"] += 1
        if as_json:
            say_json(report)
        else:
            _summarise(report)
    if len(files) > 1:
        counts = ", ".join(f"{count} {name}" for name, count in tally.most_common())
        say(f"{len(files)} photographs: {counts}.", aside=as_json)
    if listing.passed_over:
        say(f"Files passed over because they are not pictures: {listing.passed_over}.", aside=True)
    if unsaved:
        raise InputError(f"{unsaved[0]} Overlays not saved: {len(unsaved)}.")
    raise typer.Exit(1 if tally["refused"] else 0)


def _summarise(report: dict[str, Any]) -> None:
    decided = decision_lines(report["decision"], report["reasons"]) if "decision" in report else ()
    picture = [f"Overlay   {report['overlay']}"] if "overlay" in report else []
    lines = [*decided, *photograph_lines(report), *picture]
    say("\n  ".join([report["file"].replace("\n", "?"), *lines]) + "\n")
