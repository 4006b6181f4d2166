"""Paper and files, in and out."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from firmware_app.domain.camp import Language
from firmware_app.domain.errors import InputError
from firmware_app.reports.printing import Paper
from firmware_app.terminal import say

_Pdf = Annotated[Path, typer.Argument(metavar="FILE.pdf", help="Where to write it.")]


class DateOrder(str, Enum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def report(
    visit: Annotated[
        str, typer.Argument(help="The visit's id, or the patient's for their latest.")
    ],
    target: _Pdf,
    language: Annotated[Language, typer.Option(case_sensitive=False)] = Language.ENGLISH,
    paper: Annotated[Paper, typer.Option(case_sensitive=False)] = Paper.A4,
) -> None:
    """Write a visit's slip as a PDF.

    Example: eyecamp report 007 slip.pdf --language tamil
    """
    from firmware_app.records.store import open_store
    from firmware_app.reports.slip_pdf import slip_pdf
    from firmware_app.screening.desk import visit_named
    from firmware_app.screening.home import home_folder
    from firmware_app.screening.telling import slip_for

    with open_store(home_folder()) as store:
        slip = slip_for(store, visit_named(store, visit).visit, language)
    _write(target, slip_pdf(slip, paper))


def cards(
    target: _Pdf,
    first: Annotated[int, typer.Option(help="The first card's number.")] = 1,
    last: Annotated[int, typer.Option(help="The last card's number.")] = 300,
) -> None:
    """Write A4 sheets of QR token cards."""
    from firmware_app.reports.cards_pdf import cards_pdf

    _write(target, cards_pdf(first, last))


def import_(
    roster: Annotated[Path, typer.Argument(metavar="ROSTER", help="A CSV or xlsx table.")],
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read 03/04/1961, if no other date tells.")
    ] = None,
) -> None:
    """Add a list of patients: all of it, or none."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.home import clock_date, home_folder
    from firmware_app.screening.roster import import_roster

    day_first = None if dates is None else dates is DateOrder.DAY_FIRST
    with open_store(home_folder()) as store:
        say(str(import_roster(store, roster, clock_date(), day_first)))


def export(
    target: Annotated[Path, typer.Argument(metavar="PATH", help="A new CSV file, or folder.")],
    de_identified: Annotated[
        bool,
        typer.Option(
            "--de-identified",
            help="A folder of results and photographs, of those who consented to research.",
        ),
    ] = False,
) -> None:
    """Write every visit's results as CSV."""
    from firmware_app.records.store import open_store
    from firmware_app.screening.exports import export_to
    from firmware_app.screening.home import home_folder

    with open_store(home_folder()) as store:
        say(export_to(store, target, de_identified))


def _write(target: Path, content: bytes) -> None:
    from firmware_app.private_files import write_privately

    if target.suffix.lower() != ".pdf":
        raise InputError(f"The name must end in .pdf, not {target}.")
    try:
        write_privately(target, content)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from error
    say(f"Saved as {target}.")
