import math
from pathlib import Path
from typing import Annotated

import typer

from firmware_app.cli.companion import group, keep, on_visit
from firmware_app.cli.options import Activate, Json, Side, Visit
from firmware_app.domain.companions import Method
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json

app = group("perimetry", "Visual fields with the haemoglobin index.")


@app.command()
def score(
    grid: Annotated[Path, typer.Argument(metavar="GRID", help="A table of thresholds in dB.")],
    mean_defect: Annotated[float | None, typer.Option(help="Positive is worse (Octopus).")] = None,
    mean_deviation: Annotated[
        float | None, typer.Option(help="Negative is worse (Humphrey).")
    ] = None,
    hb_index: Annotated[float | None, typer.Option(help="By default, the visit's.")] = None,
    visit: Visit = None,
    eye: Side = None,
    as_json: Json = False,
) -> None:
    """Give TCV, and the sum of normalised indices against the programme's reference."""
    from firmware_app.screening import measuring
    from firmware_app.screening.home import home_folder

    if (mean_defect is None) == (mean_deviation is None) or not math.isfinite(hb_index or 0):
        raise InputError("Give one of --mean-defect and --mean-deviation, and only numbers.")
    defect = -(mean_deviation or 0) if mean_defect is None else mean_defect
    with on_visit(visit) as place:
        hb = measuring.hb_index(*place, eye) if place and hb_index is None else hb_index
        result = measuring.field_result(home_folder(), grid, defect, hb, eye)
        keep(place, result)
    say_json(result) if as_json else say(str(result))


@app.command()
def fit(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A row for each healthy eye.")],
    activate: Activate = False,
) -> None:
    """Fit a reference on the programme's healthy eyes."""
    from firmware_app.companions.perimetry import fit_reference
    from firmware_app.records.store import open_store
    from firmware_app.screening import companions, measuring
    from firmware_app.screening.home import home_folder

    with open_store(home_folder()) as store:
        fields = measuring.healthy_fields(store, table)
    reference = fit_reference(fields)
    say(f"Healthy eyes: {len(fields)}. A sum over {reference.field_alone.limit:.2f} is abnormal.")
    with_hb = reference.with_haemoglobin
    say(f"With the Hb index, over {with_hb.limit:.2f}." if with_hb else "Too few have an Hb index.")
    if activate:
        say(companions.activate(home_folder(), Method.PERIMETRY, reference))
