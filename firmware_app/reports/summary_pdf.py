"""The end of a camp's day, on A4."""

from collections.abc import Mapping, Sequence

from firmware_app.reports.pdf import Pdf


def summary_pdf(title: str, sections: Mapping[str, Sequence[str]]) -> bytes:
    pdf = Pdf(210, 297, 16)
    pdf.paragraph(title, 16)
    for heading, lines in sections.items():
        if lines:
            pdf.rule(3)
            pdf.paragraph(heading, 13)
            for line in lines:
                pdf.paragraph(line, 10)
    return pdf.content()
