"""A PDF whose text is shaped properly in any script."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from fpdf import FPDF
from PIL import Image

_FONTS = Path(__file__).with_name("fonts")
_MAIN = "NotoSans"
_BUNDLED = (_MAIN, "NotoSansDevanagari", "NotoSansTamil")


class Pdf(FPDF):
    """Lengths are millimetres. Text is never read as markup."""

    def __init__(self, width: float, height: float, margin: float) -> None:
        super().__init__(format=(width, height))
        self.set_margin(margin)
        self.set_auto_page_break(True, margin)
        self._families: dict[Path, str] = {}
        self._known: set[int] = set()
        self._use(_FONTS / f"{_MAIN}-Regular.ttf")
        self.set_font("font0", size=11)
        self.set_text_shaping(True)  # without it, Indic scripts come out garbled, silently
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.add_page()

    def _use(self, font: Path) -> None:
        if font not in self._families:
            family = self._families[font] = f"font{len(self._families)}"
            self.add_font(family, fname=font)
            self._known |= set(self.fonts[family].cmap)  # type: ignore[union-attr]
            self.set_fallback_fonts(list(self._families.values())[1:])

    def can_show(self, text: str) -> bool:
        """Take on whatever fonts the text needs: ours, or else the system's."""
        for code in map(ord, text):
            if code not in self._known and code >= ord(" ") and (font := _font_with(code)):
                self._use(font)
        return all(ord(c) in self._known or c.isspace() or not c.isprintable() for c in text)

    def paragraph(self, text: str, size: float, width: float = 0, align: str = "L") -> None:
        self.can_show(text)
        shown = "".join(c if ord(c) in self._known or c == "\n" else "?" for c in text)
        self.set_font("font0", size=size)
        self.multi_cell(width, size * 0.52, shown, align=align, new_x="LEFT", new_y="NEXT")

    def rule(self, gap: float = 2) -> None:
        self.line(self.l_margin, self.y + gap, self.w - self.r_margin, self.y + gap)
        self.set_y(self.y + 2 * gap)

    def qr_code(self, text: str, x: float, y: float, side: float) -> None:
        cells = np.pad(cv2.QRCodeEncoder.create().encode(text), 2, constant_values=255)
        self.image(Image.fromarray(cells.repeat(8, 0).repeat(8, 1)), x, y, side, side)

    def content(self) -> bytes:
        return bytes(self.output())


@cache
def _font_with(code: int) -> Path | None:
    if 0x900 <= code < 0x980 or 0xB80 <= code < 0xC00:
        return _FONTS / f"{_BUNDLED[1 if code < 0x980 else 2]}-Regular.ttf"
    if not shutil.which("fc-list"):
        return None
    command = ["fc-list", "--format=%{file}\n", f":charset={code:x}:color=false"]
    listed = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    fonts = [path for path in listed if path.endswith((".ttf", ".otf", ".ttc"))]
    return (
        Path(min(fonts, key=lambda p: ("Regular" not in p, "Sans" not in p, p))) if fonts else None
    )
