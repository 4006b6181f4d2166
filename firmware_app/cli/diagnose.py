from pathlib import Path
from typing import Annotated

import msgspec
import typer

from firmware_app.cli.companion import keep, on_visit
from firmware_app.cli.options import Json, Side, Visit
from firmware_app.domain.companions import Formulation, Selection
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json


def diagnose(
    photos: Annotated[
        list[Path] | None, typer.Argument(metavar="[PHOTO]...", help="Of one eye.")
    ] = None,
    seen: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=STATE", help="What a person saw; may be repeated."),
    ] = None,
    formulation: Annotated[
        Formulation, typer.Option(case_sensitive=False)
    ] = Formulation.NORMALISED_SUMS,
    evidence: Annotated[Selection, typer.Option(case_sensitive=False)] = Selection.ANNOTATED,
    published: Annotated[
        bool, typer.Option("--published", help="Also answer diagnoses without their key signs.")
    ] = False,
    visit: Visit = None,
    eye: Side = None,
    as_json: Json = False,
) -> None:
    """Suggest which of 13 retinal diagnoses an eye has, and why.

    Example: eyecamp diagnose od.jpg --seen "vein dilation=one branch"
    """
    from firmware_app.photo.reader import read_bytes
    from firmware_app.screening import diagnosing
    from firmware_app.screening.home import home_folder

    if not (photos or seen or visit):
        raise InputError("Give a photograph, a --visit, or what was --seen.")
    if visit and (photos or eye is None):
        raise InputError("With --visit, give --eye and no photograph: the visit's own are used.")
    table = diagnosing.beliefs_in(home_folder())
    checklist = diagnosing.checklist(table, seen or ())
    with on_visit(visit) as place:
        analyses = [diagnosing.look_at(home_folder(), read_bytes(photo)) for photo in photos or ()]
        if len({analysis.findings.eye for analysis in analyses} - {None}) > 1:
            raise InputError("These photographs are of both eyes. Diagnose one eye at a time.")
        if place and eye:
            analyses = diagnosing.photographs_of(place[0], place[1].visit, eye)
        found = diagnosing.diagnose(table, analyses, checklist, formulation, evidence, published)
        if eye:
            keep(place, diagnosing.as_companion(table, found, eye, checklist))
    advice = [text for a in analyses if not a.findings.dr for text in a.findings.quality.advice]
    if as_json:
        say_json(msgspec.to_builtins(found) | {"difficult": found.is_difficult, "advice": advice})
        return
    say(f"Suggestion: {diagnosing.in_words(found)}.")
    for name, drivers in found.driven_by.items():
        say(f"  {name} ({found.scores[name]:.2f}), from {'; '.join(drivers) or 'what is absent'}")
    if found.status == "unfamiliar":
        say("  " + "; ".join(f"{k}: {v}" for k, v in found.evidence.items() if v != "absent"))
    for line in (*advice, *["A difficult case: its key signs were not seen."] * found.is_difficult):
        say(f"  {line}")
    say(f"Looked for {len(found.evidence)} of {len(table.manifestations)} manifestations.")


def beliefs(
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the table out.")
    ] = None,
    load: Annotated[Path | None, typer.Option(metavar="TABLE", help="Use this one.")] = None,
    count: Annotated[
        Path | None, typer.Option(metavar="CASES", help="Count beliefs from annotated cases.")
    ] = None,
) -> None:
    """List what diagnose can be told of, or change its belief table."""
    from firmware_app.private_files import staged
    from firmware_app.reasoning.beliefs import read_beliefs
    from firmware_app.reasoning.counting import FEWEST_CASES, counted, read_cases
    from firmware_app.screening import diagnosing
    from firmware_app.screening.companions import replace_file
    from firmware_app.screening.home import home_folder

    table = read_beliefs(load) if load else diagnosing.beliefs_in(home_folder())
    if count:
        before, table = set(table.cells), counted(table, read_cases(count, table), count.name)
        if not (changed := len(set(table.cells) - before)):
            raise InputError(f"Nothing changed. A belief is counted from {FEWEST_CASES} cases.")
        say(f"Beliefs counted: {changed}.")
    if save:
        with staged(save) as partial:
            partial.write_bytes(diagnosing.as_csv(table))
        say(f"Saved as {save}.")
    if load or count:
        replace_file(home_folder() / diagnosing.OWN, diagnosing.as_csv(table))
        say(f"diagnose now uses this table, of {len(table.manifestations)} manifestations.")
    elif not save:
        for name, manifestation in table.manifestations.items():
            say(f"{name}: {', '.join(manifestation.states)}")
