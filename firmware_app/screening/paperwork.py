"""PDFs that are kept in the home's reports folder."""

from pathlib import Path

from firmware_app.private_files import write_durably
from firmware_app.records.store import NAMED
from firmware_app.reports.cards_pdf import cards_pdf
from firmware_app.reports.summary_pdf import summary_pdf
from firmware_app.screening.day_summary import Summary
from firmware_app.screening.home import reports_folder, unused_path


def save_summary(home: Path, summary: Summary) -> Path:
    """Beside it goes whom it names, so that an erasure can find it."""
    path = unused_path(reports_folder(home), "summary", ".pdf")
    write_durably(path.with_suffix(NAMED), "\n".join(summary.patients).encode())
    write_durably(path, summary_pdf(summary.title, summary.sections))
    return path


def save_cards(home: Path, first: int, last: int) -> Path:
    path = unused_path(reports_folder(home), "cards", ".pdf")
    write_durably(path, cards_pdf(first, last))
    return path
