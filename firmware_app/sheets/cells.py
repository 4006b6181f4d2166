"""A spreadsheet, as CSV or xlsx, to rows of text under its header."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from firmware_app.domain.errors import InputError

MAX_MEGABYTES = 50
MAX_ROWS = 100_000
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "\u2013", "\u2014", "?", "unknown"}
YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "present", "positive"), 1),
    **dict.fromkeys(("no", "n", "false", "absent", "negative"), 0),
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_COLUMNS = 10_000
_TITLE_ROWS = 20
_Row = tuple[int, list[str]]
_Known = Callable[[list[str]], int]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[_Row]
    """Each with its line number. Empty ones are left out."""


def read_table(path: Path, known: _Known) -> Table | None:
    """The header is the row near the top with the most `known` columns. None if all have none."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise InputError(f"{path} is over {MAX_MEGABYTES} MB. Split it.")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError(f"{path} cannot be read in this format. Save it as xlsx or CSV.")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _workbook(path, known)
        return _text(path, known)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _text(path: Path, known: _Known) -> Table | None:
    # In order, not by the library's taste, which takes some Chinese names for Windows-1252.
    readings = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1e9)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        raise InputError(f"{path} is not text. Save it as 'CSV UTF-8' or xlsx.")
    tables = []
    for separator in ",;\t|":
        lines = io.StringIO(str(text), newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            tables.append(_under_header(path, ((reader.line_num, row) for row in reader), known))
        except csv.Error as error:
            raise InputError(f"{path} is not a table: {error}.") from error
    return max(filter(None, tables), key=lambda table: known(table.header), default=None)


def _workbook(path: Path, known: _Known) -> Table | None:
    import openpyxl  # slow to import

    tables = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > 4 * MAX_MEGABYTES * 10**6:
                raise InputError(f"{path} unpacks to over {4 * MAX_MEGABYTES} MB. Save it as CSV.")
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore", UserWarning)  # about styles, which are not read
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                if table := _under_header(path, rows, known):
                    tables[sheet.title] = table
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, TypeError) as error:
        raise InputError(f"{path} is damaged, or locked with a password. Save it again.") from error
    if len(tables) > 1:
        raise InputError(f"{path} has a table on each of {', '.join(tables)}. Keep one sheet.")
    return next(iter(tables.values()), None)


def _under_header(
    path: Path,
    rows: Iterable[tuple[int, Sequence[object]]],
    known: _Known,
) -> Table | None:
    filled = _filled(rows)
    top = list(islice(filled, _TITLE_ROWS))
    fits = [known(cells) for _, cells in top]
    if not any(fits):
        return None
    (_, header), *body = top[fits.index(max(fits)) :]
    body += islice(filled, MAX_ROWS + 1)
    if len(body) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    return Table(header, [(line, cells) for line, cells in body if cells != header])


def _filled(rows: Iterable[tuple[int, Sequence[object]]]) -> Iterator[_Row]:
    for line, values in rows:
        if any(value not in (None, "") for value in values[_MAX_COLUMNS:]):
            raise InputError(f"The table has over {_MAX_COLUMNS:,} columns. Split it.")
        cells = ["" if value is None else str(value).strip() for value in values[:_MAX_COLUMNS]]
        if any(cells):
            yield line, cells
