from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from firmware_app.cli.companion import group, keep, on_visit
from firmware_app.cli.options import Activate, Json, Seed, Side, Visit
from firmware_app.domain.companions import Inputs, Method
from firmware_app.domain.errors import InputError
from firmware_app.terminal import say, say_json, with_progress

if TYPE_CHECKING:
    from firmware_app.companions.oct.cohort import Cohort
    from firmware_app.companions.oct.scans import Scale

app = group("oct", "Retinal layers in OCT B-scans.")
_Width = Annotated[float | None, typer.Option("--width-mm", help="A picture's width.")]
_Microns = Annotated[float | None, typer.Option(help="The depth of one of its pixels.")]
_Scans = Annotated[Path, typer.Argument(metavar="TABLE", help="File, patient, eye and group.")]
_Inputs = Annotated[Inputs, typer.Option(case_sensitive=False, help="What predicts the dimension.")]


@app.command()
def measure(
    scan: Annotated[Path, typer.Argument(metavar="SCAN", help="A picture, or a .vol file.")],
    width_mm: _Width = None,
    microns: _Microns = None,
    boundaries: Annotated[Path | None, typer.Option(metavar="TABLE", help="Use these.")] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw them here.")
    ] = None,
    visit: Visit = None,
    eye: Side = None,
    as_json: Json = False,
) -> None:
    """Measure a B-scan's layers, and judge them by the clinic's reference."""
    from firmware_app.companions.oct.features import REGIONS
    from firmware_app.private_files import staged
    from firmware_app.screening.home import home_folder
    from firmware_app.screening.measuring import oct_result

    result = oct_result(home_folder(), scan, _scale(width_mm, microns), eye, boundaries)
    if picture:
        with staged(picture) as partial:
            partial.write_bytes(result.picture)
    with on_visit(visit) as place:
        keep(place, result.companion)
    if as_json:
        say_json(vars(result.companion) | {"layers": result.measured})
        return
    say(str(result.companion))
    for name, digits in (("thickness", 0), ("reflectance", 1), ("fractal_dimension", 2)):
        say(f"\n{name.replace('_', ' '):<18}" + "".join(f"{region:>11}" for region in REGIONS))
        for layer, regions in result.measured.items():
            values = (getattr(own, name) for own in regions.values())
            cells = ("-" if value is None else f"{value:.{digits}f}" for value in values)
            say(f"  {layer:<16}" + "".join(f"{cell:>11}" for cell in cells))


@app.command()
def fit(
    table: _Scans,
    width_mm: _Width = None,
    microns: _Microns = None,
    inputs: _Inputs = Inputs.THICKNESS,
    activate: Activate = False,
    seed: Seed = 0,
) -> None:
    """Fit a reference on the table's healthy eyes."""
    from firmware_app.companions.oct.cohort import HEALTHY
    from firmware_app.companions.oct.reference import BAND_DEVIATIONS, fit_reference
    from firmware_app.screening import companions
    from firmware_app.screening.home import home_folder

    cohort = _cohort(table, _scale(width_mm, microns))
    healthy = fit_reference(cohort.features[cohort.groups == HEALTHY], cohort.microns, inputs, seed)
    say(
        f"Healthy eyes: {healthy.eyes}.\n{'Layer':<9}{'Band of errors':>20}{'Bases':>7}{'R-hat':>7}"
    )
    for layer, band in healthy.bands.items():
        errors = f"{band.mean:+.3f} +/- {BAND_DEVIATIONS * band.deviation:.3f}"
        say(f"{layer:<9}{errors:>20}{band.network.mean_bases:>7.1f}{band.network.r_hat:>7.2f}")
    if activate:
        say(companions.activate(home_folder(), Method.OCT, healthy))


@app.command()
def experiments(
    table: _Scans,
    width_mm: _Width = None,
    microns: _Microns = None,
    inputs: _Inputs = Inputs.THICKNESS,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the paper's three experiments on labelled eyes."""
    from firmware_app.companions.oct.experiments import experiments as run

    for each in run(_cohort(table, _scale(width_mm, microns)), inputs, seed):
        if as_json:
            say_json(each)
            continue
        what = f"trained on {each.training_eyes} eyes ({each.trained_on}), against {each.against}"
        say(f"Experiment {each.number}: {what}" + ": too few eyes" * (not each.rows))
        if each.rows:
            titles = ("Sensitivity", "Specificity", "PPV", "AUC")
            say(" " * 18 + "".join(f"{title:<18}" for title in titles).rstrip())
        for name, figures in each.rows.items():
            cells = (f"{f.value:.2f} ({f.low:.2f}-{f.high:.2f})" if f else "-" for f in figures)
            say(f"{name:<18}" + "".join(f"{cell:<18}" for cell in cells).rstrip())


def _scale(width_mm: float | None, microns: float | None) -> "Scale | None":
    from firmware_app.companions.oct.scans import Scale

    if (width_mm is None) != (microns is None):
        raise InputError("Give both --width-mm and --microns.")
    return None if width_mm is None or microns is None else Scale(width_mm, microns)


def _cohort(table: Path, scale: "Scale | None") -> "Cohort":
    from firmware_app.companions.oct.cohort import read_cohort

    def shown(rows: list[Any]) -> Iterable[Any]:
        return with_progress(rows, len(rows), "Measuring")

    cohort = read_cohort(table, scale, shown)
    for line in cohort.refused:
        say(f"Left out {line}", aside=True)
    return cohort
