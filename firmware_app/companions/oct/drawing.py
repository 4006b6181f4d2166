"""A B-scan with its boundaries and regions drawn."""

import cv2
import numpy as np

from firmware_app.companions.oct.features import REGIONS, fovea_of
from firmware_app.companions.oct.layers import LAYERS
from firmware_app.companions.oct.scans import Scan
from firmware_app.photo.pixels import Array

_COLOURS = [
    *((80, 80, 255), (0, 170, 255), (0, 255, 255), (80, 255, 80)),
    *((255, 255, 0), (255, 140, 60), (255, 80, 255), (200, 200, 255)),
]


def drawn(scan: Scan, boundaries: Array) -> bytes:
    """As PNG. Each layer's name has the colour of its upper boundary."""
    picture = cv2.cvtColor((255 * scan.pixels).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    fovea = fovea_of(boundaries, scan)
    for _, diameter in REGIONS.values():
        for x in np.rint(fovea + np.array([-1, 1]) * diameter / 2 / scan.mm_across).tolist():
            cv2.line(picture, (int(x), 28), (int(x), 44), (255, 255, 255))
    for rows, colour in zip(boundaries, _COLOURS, strict=True):
        points = np.column_stack([np.arange(len(rows)), rows])[np.isfinite(rows)]
        cv2.polylines(picture, [(16 * points).astype(np.int32)], False, colour, 1, cv2.LINE_AA, 4)
    for number, (name, colour) in enumerate(zip(LAYERS, _COLOURS, strict=False)):
        where = (6 + number * min(90, picture.shape[1] // len(LAYERS)), 18)
        cv2.putText(picture, name, where, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
    return cv2.imencode(".png", picture)[1].tobytes()
