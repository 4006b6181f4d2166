"""Photographs on the screen: real ones where the terminal can, and letters on the bare console."""

import io
import os
from functools import cache
from typing import Any

from PIL import Image, ImageOps
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

_SHADES = " .:-=+*#%@"


class _Letters(Widget):
    DEFAULT_CLASSES = "letters"
    image: Image.Image | None = None

    def render(self) -> Content:
        width, height = self.size
        if self.image is None or not (width and height):
            return Content("")
        grey = ImageOps.contain(self.image.convert("L"), (width, 2 * height))
        grey = ImageOps.autocontrast(grey.resize((grey.width, max(1, grey.height // 2))))
        letters = "".join(_SHADES[level * len(_SHADES) // 256] for level in grey.tobytes())
        return Content(
            "\n".join(letters[n : n + grey.width] for n in range(0, len(letters), grey.width))
        )


@cache
def image_widget() -> Any:
    """Call it before the app starts: it asks the terminal what it can draw."""
    if os.environ.get("TERM") == "linux":
        return _Letters
    from textual_image import widget

    return widget.Image


class Picture(Widget):
    _source: object = None

    def compose(self) -> ComposeResult:
        self._canvas = image_widget()()
        yield self._canvas

    def show(self, source: bytes | Image.Image | None, field_only: bool = False) -> None:
        """`field_only` leaves out an overlay's side panel."""
        if source == self._source:
            return
        self._source = source
        image = Image.open(io.BytesIO(source)) if isinstance(source, bytes) else source
        if image and field_only:
            image = image.crop((0, 0, image.height, image.height))
        self._canvas.image = image
        self._canvas.refresh()
