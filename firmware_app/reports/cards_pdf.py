"""Sheets of token cards, to cut out and hand to people as they register."""

from firmware_app.domain.errors import InputError
from firmware_app.domain.tokens import CARD_PREFIX, LAST_CARD, token
from firmware_app.reports.pdf import Pdf

_COLUMNS, _ROWS = 3, 5
_CODE_MM = 34


def cards_pdf(first: int, last: int) -> bytes:
    if not 1 <= first <= last <= LAST_CARD:
        raise InputError(f"Card numbers run from 1 to {LAST_CARD}, the first before the last.")
    pdf = Pdf(210, 297, 10)
    width, height = pdf.epw / _COLUMNS, pdf.eph / _ROWS
    for index, number in enumerate(range(first, last + 1)):
        row, column = divmod(index % (_COLUMNS * _ROWS), _COLUMNS)
        if index and not (row or column):
            pdf.add_page()
        x, y = pdf.l_margin + column * width, pdf.t_margin + row * height
        pdf.rect(x, y, width, height)
        pdf.qr_code(CARD_PREFIX + token(number), x + (width - _CODE_MM) / 2, y + 3, _CODE_MM)
        pdf.set_xy(x, y + _CODE_MM + 4)
        pdf.paragraph(token(number), 26, width, "C")
    return pdf.content()
