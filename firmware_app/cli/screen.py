from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from firmware_app.cli.options import Json, Published
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label
from firmware_app.domain.visit import Consent, EyeHistory, History, NoPhotograph, Symptom, snellen
from firmware_app.reports.summaries import decision_lines, photograph_lines
from firmware_app.terminal import say, say_json

if TYPE_CHECKING:
    from firmware_app.screening.visits import Screened

_Photos = Annotated[
    list[str] | None,
    typer.Option(metavar="PHOTO", help="A photograph of this eye; may be repeated."),
]
_Missing = Annotated[
    NoPhotograph | None, typer.Option(help="Why this eye has no gradable photograph.")
]
_Pressure = Annotated[list[float] | None, typer.Option(metavar="MMHG", help="Eye pressure.")]
_Acuity = Annotated[list[str] | None, typer.Option(metavar="6/N", help="Acuity through a pinhole.")]


def screen(
    patient: Annotated[
        str | None, typer.Option(metavar="ID", help="An unknown ID registers the patient.")
    ] = None,
    token: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In place of an ID; holds at this camp only.")
    ] = None,
    camp: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the last visit's camp.")
    ] = None,
    right: _Photos = None,
    left: _Photos = None,
    right_missing: _Missing = None,
    left_missing: _Missing = None,
    right_pressure: _Pressure = None,
    left_pressure: _Pressure = None,
    right_acuity: _Acuity = None,
    left_acuity: _Acuity = None,
    symptom: Annotated[
        list[Symptom] | None, typer.Option(help="An urgent symptom; may be repeated.")
    ] = None,
    laser: Annotated[
        bool, typer.Option("--laser", help="Had laser treatment of the retina.")
    ] = False,
    attended: Annotated[
        bool, typer.Option("--attended", help="Has been to the clinic since the last referral.")
    ] = False,
    grading_consent: Annotated[bool, typer.Option(help="Consent to remote grading.")] = True,
    research_consent: Annotated[bool, typer.Option(help="Consent to research.")] = False,
    published: Published = False,
    as_json: Json = False,
) -> None:
    """Screen one person: analyse, decide and store.

    Example: eyecamp screen --patient 007 --right od.jpg --left os.jpg
    """
    from firmware_app.screening import visits
    from firmware_app.screening.examine import examiner_in
    from firmware_app.screening.home import home_folder

    if (patient is None) == (token is None):
        raise InputError("Give either --patient or --token.")
    arrival = visits.Arrival(
        label=Label(patient or token or "", is_token=token is not None),
        files={Eye.RIGHT: right or [], Eye.LEFT: left or []},
        camp=camp,
        history=History(
            right=_eye_history(right_missing, right_pressure, right_acuity),
            left=_eye_history(left_missing, left_pressure, left_acuity),
            symptoms=tuple(symptom or ()),
            earlier_laser=laser,
            referral_attended=attended,
        ),
        consent=Consent(grading_consent, research_consent),
    )
    home = home_folder()
    screened = visits.screen(home, examiner_in(home, published), arrival)
    show_visit(screened, as_json)
    if not as_json:
        say(f"\nSaved as visit {screened.record.visit}.")
    raise typer.Exit(
        1 if any(each.photograph.findings is None for each in screened.photographs) else 0
    )


def _eye_history(
    missing: NoPhotograph | None, pressures: list[float] | None, acuities: list[str] | None
) -> EyeHistory:
    if len(pressures or ()) > 1 or len(acuities or ()) > 1:
        raise InputError("An eye's pressure or acuity is given twice. Is one the other eye's?")
    acuity = snellen(acuities[0]) if acuities else None
    return EyeHistory(missing, pressures[0] if pressures else None, acuity)


def show_visit(screened: "Screened", as_json: bool) -> None:
    record = screened.record
    if as_json:
        photographs = [
            each.report | {"given_for": given.eye, "sha256": given.sha256, "doubt": given.doubt}
            for each in screened.photographs
            for given in [each.photograph]
        ]
        say_json(
            msgspec.to_builtins(record)
            | {"returning": screened.returning, "photographs": photographs}
        )
        return
    for each in screened.photographs:
        given = each.photograph
        doubt = [f"Not counted: {given.doubt}"] if given.findings and given.doubt else []
        title = f"{given.eye.value.capitalize()} eye: {each.report['file']}".replace("\n", "?")
        say("\n  ".join([title, *photograph_lines(each.report), *doubt]) + "\n")
    say(f"Patient {record.patient} ({'returning' if screened.returning else 'new'}), {record.camp}")
    say("\n".join(decision_lines(record.decision, record.reasons)))
