"""Tables as people really save them."""

from firmware_app.sheets.cells import BLANKS, YES_NO, Table, read_table
from firmware_app.sheets.columns import Columns, Row, read_columns, rows_of, squeezed

__all__ = [
    "BLANKS",
    "YES_NO",
    "Columns",
    "Row",
    "Table",
    "read_columns",
    "read_table",
    "rows_of",
    "squeezed",
]
