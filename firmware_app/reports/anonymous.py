"""A photograph's retina alone: no tags, no border, no burnt-in caption."""

import cv2
import numpy as np

from firmware_app.photo.field import VIEW_PX, find_field, whole_view
from firmware_app.photo.pixels import Array, Mask, Rgb
from firmware_app.photo.reader import decode
from firmware_app.photo.window import resized

_STEP = 60  # grey levels within two pixels; optics never draw so hard an edge
_SMALLEST_CAPTION_PX = 24


def anonymous_jpeg(content: bytes, most_px: int = 10_000, quality: int = 95) -> bytes:
    rgb = decode(content).rgb
    field = find_field(rgb)
    view = whole_view(rgb, field, min(most_px, round(field.diameter_px)))
    captions = resized(_captions(view.reduced(VIEW_PX).rgb).view(np.uint8) * 255, len(view.rgb))
    clean = cv2.cvtColor(cv2.copyTo(view.rgb, (captions == 0).view(np.uint8)), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", clean, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _brightest(rgb: Rgb) -> Array:
    red, green, blue = cv2.split(rgb)
    return cv2.max(cv2.max(red, green), blue)


def _captions(rgb: Rgb) -> Mask:
    """Boxes around rows of thin, hard-edged strokes, lighter or darker than the retina."""
    stroke = np.ones((9, 9), np.uint8)
    inside = cv2.morphologyEx((_brightest(rgb) > 0).view(np.uint8), cv2.MORPH_CLOSE, stroke)
    thin = np.maximum(
        *(cv2.morphologyEx(rgb, op, stroke) for op in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    )
    hard = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    ink = (_brightest(np.minimum(thin, hard)) > _STEP).view(np.uint8) & (inside > 0)
    words = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((5, 25), np.uint8))
    boxes = np.zeros(ink.shape, bool)
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(words)[2][1:]:
        if max(width, height) >= _SMALLEST_CAPTION_PX and min(width, height) >= 6:
            boxes[max(0, y - 6) : y + height + 6, max(0, x - 24) : x + width + 24] = True
    return boxes
