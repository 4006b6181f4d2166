"""How sharp the vessels are, whatever the exposure and contrast."""

import cv2
import numpy as np

from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array

SHARPNESS_PX = 512  # the width of a 50-degree field
_FINE_PX, _COARSE_PX = 1.2, 3.0
_MARGIN_PX = 61  # the field's own edge is always sharp


def sharpness(view: View) -> float:
    """The strongest fine ridges over the strongest coarse ones, in the worst direction.

    A shaken camera blurs along one direction only.
    """
    green = view.rgb[..., 1].astype(np.float32)
    margin = np.ones((_MARGIN_PX, _MARGIN_PX), np.uint8)
    inside = cv2.erode(view.mask.view(np.uint8), margin, borderValue=(0,)).view(bool)
    if not inside.any():
        return 0.0
    rows, columns = (index[::5] for index in np.nonzero(inside))

    def ridges(px: float) -> Array:
        smooth = cv2.GaussianBlur(green, (0, 0), px)
        bends = [
            smooth[rows + down, columns + across]
            + smooth[rows - down, columns - across]
            - 2 * smooth[rows, columns]
            for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        ]
        strengths: Array = np.percentile(np.abs(bends), 98, axis=1)
        return strengths

    return float((ridges(_FINE_PX) / (ridges(_COARSE_PX) + 1e-6)).min())
