"""Cases, in and out."""

from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from central_grading.commands.start import start
from firmware_app.domain.errors import InputError
from firmware_app.private_files import staged
from firmware_app.terminal import say, say_json

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from central_grading.models import Case

_ROW = "{:<10}{:<12}{:<9}{:<9}{:<22}{:<16} {}"
_Since = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only visits from this day on.")
]


class Form(str, Enum):
    RESEARCH = "research"
    DICOM = "dicom"
    FHIR = "fhir"


def cases(
    as_json: Annotated[bool, typer.Option("--json", help="One visit a line.")] = False,
) -> None:
    """List the visits that have come, oldest first."""
    listed = _cases(None, "listed the cases").select_related("patient", "device")
    if not as_json:
        say(_ROW.format("Case", "Day", "Decision", "Verdict", "State", "Patient", "Device"))
    for case in listed.order_by("arrived_at").iterator():
        label, device = case.patient.label, case.device.name
        if not as_json:
            day = str(case.day)
            say(_ROW.format(case.code, day, case.outcome, case.graded, case.state, label, device))
            continue
        say_json(
            {"case": case.id, "visit": case.visit, "patient": label, "person": case.patient.person}
            | {"device": device, "camp": case.camp, "day": case.day, "decision": case.outcome}
            | {"state": case.state, "verdict": case.graded or None, "recall": case.recall}
        )


def usb(stick: Annotated[Path, typer.Argument(metavar="FOLDER", help="The stick.")]) -> None:
    """Read devices' visits off a USB stick, and write their receipts and verdicts."""
    start()
    from central_grading.receiving.stick import exchange

    done, faults = exchange(stick)
    say(" ".join(f"{what}: {count}." for what, count in done.items()) or "Nothing was exchanged.")
    if faults:
        raise InputError("\n".join(faults[:20]))


def offer_models(
    file: Annotated[Path | None, typer.Argument(help="A signed model update.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Offer none.")] = False,
) -> None:
    """Let devices fetch a model update when they sync."""
    if bool(file) == withdraw:
        raise InputError("Give either a file or --withdraw.")
    start()
    from central_grading.receiving.updates import offer

    offer(file)
    say("Devices that trust its publisher will fetch it." if file else "No update is on offer.")


def export(
    target: Annotated[Path, typer.Argument(metavar="PATH", help="A new folder; for FHIR, a file.")],
    form: Annotated[Form, typer.Option("--as", case_sensitive=False)] = Form.RESEARCH,
    since: _Since = None,
) -> None:
    """Export graded photographs for research, visits as DICOM, or results as FHIR."""
    chosen = _cases(since, f"exported as {form.value}")
    from central_grading.exports import clinical, research

    write = {
        Form.RESEARCH: research.write_research,
        Form.DICOM: clinical.write_dicom,
        Form.FHIR: clinical.write_fhir,
    }[form]
    with staged(target) as partial:
        done = write(chosen, partial)
    say(done)


def pacs(
    url: Annotated[str, typer.Argument(envvar="EYECAMP_CENTRAL_PACS", help="Its DICOMweb root.")],
    since: _Since = None,
    authority: Annotated[
        Path | None,
        typer.Option(metavar="FILE.pem", help="Trust this certificate authority alone."),
    ] = None,
) -> None:
    """Send visits to a PACS by STOW-RS."""
    chosen = _cases(since, "sent to a PACS")
    from central_grading.exports.clinical import send_dicom

    say(send_dicom(chosen, url, authority))


def _cases(since: datetime | None, action: str) -> "QuerySet[Case]":
    start()
    from central_grading.models import Case, audit
    from central_grading.programme.accounts import COMMAND_LINE

    audit(COMMAND_LINE, action)
    return Case.objects.filter(day__gte=since.date()) if since else Case.objects.all()
