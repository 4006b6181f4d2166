"""CSV that a spreadsheet shows as it was written."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

# A formula, or digits that would lose their leading zero or turn into 9.88E+11.
_REINTERPRETED = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]|0\d+$|\d{12,}$")
_AFTER_A_SEPARATOR = re.compile(r"(?<=[;\t])(?=\s*[=+\-@])")  # where semicolons part the cells


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    file.write("\ufeff")  # or Excel garbles every script but its own
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in r] for r in rows
    )


def _as_text(cell: str) -> str:
    return "'" * bool(_REINTERPRETED.match(cell)) + _AFTER_A_SEPARATOR.sub("'", cell)
