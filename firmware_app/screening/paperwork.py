"""PDFs that are kept in the home's reports folder."""

from pathlib import Path

from firmware_app.private_files import write_privately
from firmware_app.reports.cards_pdf import cards_pdf
from firmware_app.reports.summary_pdf import summary_pdf
from firmware_app.screening.home import reports_folder, unused_path


def save_summary(home: Path, title: str, sections: dict[str, list[str]]) -> Path:
    return _saved(home, "summary", summary_pdf(title, sections))


def save_cards(home: Path, first: int, last: int) -> Path:
    return _saved(home, "cards", cards_pdf(first, last))


def _saved(home: Path, kind: str, content: bytes) -> Path:
    path = unused_path(reports_folder(home), kind, ".pdf")
    write_privately(path, content)
    return path
