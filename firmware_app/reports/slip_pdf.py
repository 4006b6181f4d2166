"""A slip on one page: A4, or as much of a thermal roll as it needs."""

import io

from PIL import Image, ImageOps

from firmware_app.reports.pdf import Pdf
from firmware_app.reports.printing import Paper
from firmware_app.reports.slip import Slip

_ROLLS_MM = {Paper.ROLL_80: 72.0, Paper.ROLL_58: 48.0}  # the width that the head prints
_LONGEST_ROLL_MM = 2000.0
_BY_HAND = "_" * 22


def slip_pdf(slip: Slip, paper: Paper) -> bytes:
    if paper is Paper.A4:
        pages = (_drawn(slip, 210, 297, 16, scale / 10) for scale in range(12, 3, -1))
        return next(pdf for pdf in pages if pdf.page == 1).content()
    width = _ROLLS_MM[paper]
    scale = 0.8 if paper is Paper.ROLL_80 else 0.65
    length = _drawn(slip, width, _LONGEST_ROLL_MM, 1, scale).y + 6
    return _drawn(slip, width, length, 1, scale).content()


def _drawn(slip: Slip, width: float, height: float, margin: float, scale: float) -> Pdf:
    pdf, words = Pdf(width, height, margin), slip.words
    is_roll = width < 100
    pdf.paragraph(words["title"], 15 * scale)
    for notice in slip.notices:
        pdf.paragraph(notice, 12 * scale)
    pdf.rule()
    top, code = pdf.y, 30.0
    for key, value in slip.identity.items():
        shown = value if value and pdf.can_show(value) else _BY_HAND
        pdf.paragraph(f"{key}: {shown}", 12 * scale, 0 if is_roll else pdf.epw - code - 2)
    if not is_roll:
        pdf.qr_code(slip.visit.visit, width - margin - code, top, code)
        pdf.set_y(max(pdf.y, top + code))
    pdf.rule()
    pdf.paragraph(slip.headline, 21 * scale)
    for finding in slip.findings:
        pdf.paragraph(f"- {finding}", 11 * scale)
    for step in slip.next_steps:
        pdf.ln(2)
        pdf.paragraph(step, 13 * scale)
    pdf.ln(2)
    pdf.paragraph(words["provisional"], 10 * scale)
    pdf.rule()
    pdf.paragraph(words["warning"], 11 * scale)
    pdf.rule()
    _pictures(pdf, slip, min(pdf.epw / 2 - 1, 52 * scale), 10 * scale, is_roll)
    if is_roll:
        pdf.qr_code(slip.visit.visit, (width - code) / 2, pdf.y, code)
        pdf.set_y(pdf.y + code)
    pdf.paragraph(f"{words['not_approved']}\n{slip.visit.visit} / {slip.serial}", 9 * scale)
    return pdf


def _pictures(pdf: Pdf, slip: Slip, side: float, size: float, grey: bool) -> None:
    top = bottom = pdf.y
    for column, (eye, content) in enumerate(slip.pictures.items()):
        picture = Image.open(io.BytesIO(content))
        field = picture.crop((0, 0, picture.height, picture.height))
        if grey:  # a thermal head has no colour, and a black surround drains the battery
            green = ImageOps.autocontrast(field.getchannel("G"), cutoff=1)
            field = Image.composite(green, Image.new("L", field.size, 255), _lit(field))
        left = pdf.l_margin + column * (side + 2)
        pdf.image(field, left, top, side, side)
        pdf.set_xy(left, top + side)
        pdf.paragraph(slip.words[eye.value], size, side, "C")
        bottom = max(bottom, pdf.y + 2)
    pdf.set_y(bottom)


def _lit(field: Image.Image) -> Image.Image:
    return field.convert("L").point(lambda level: 255 * (level > 12))
