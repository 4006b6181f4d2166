"""The published microaneurysm detector: morphology, then gradient boosting."""

from dataclasses import dataclass

import cv2
import numpy as np

from firmware_app.inference.fitted import MicroaneurysmModels
from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array, Mask

# The first three are the paper's.
_SHADE_WINDOW_PX = 35
_SMOOTHING_PX = 3
_DISK_PX = 10
_CLAHE_CLIP = 4.0
_FAINTEST = 8  # grey levels of the top-hat
_AREA_PX = (3, 120)


@dataclass(frozen=True)
class Candidates:
    regions: Array
    """Each pixel's candidate, counted from 1; 0 is none."""
    features: Array
    """Area, rotational inertia, mean of the top-hat, and mean and deviation of green."""


def find_candidates(view: View, searched: Mask) -> Candidates:
    green = np.ascontiguousarray(view.rgb[..., 1])
    shade = cv2.medianBlur(green, _SHADE_WINDOW_PX)
    flat = cv2.addWeighted(green, 1, shade, -1, 128)
    flat[~view.mask] = 128
    inverted = 255 - cv2.medianBlur(cv2.createCLAHE(_CLAHE_CLIP).apply(flat), _SMOOTHING_PX)
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_DISK_PX, _DISK_PX))
    top_hat = inverted - _reconstructed(cv2.erode(inverted, disk), inverted)

    marked = (top_hat >= _FAINTEST) & searched
    count, regions, stats, centres = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    rows, columns = np.nonzero(marked)
    owner = regions[rows, columns].astype(int)
    area = np.maximum(stats[:, cv2.CC_STAT_AREA], 1)

    def mean(values: Array) -> Array:
        means: Array = np.bincount(owner, values, count) / area
        return means

    spread = mean((columns - centres[owner, 0]) ** 2 + (rows - centres[owner, 1]) ** 2)
    # Green is taken against its shade, so that exposure does not matter.
    level = green[rows, columns] / (shade[rows, columns] + 1.0)
    deviation = np.sqrt(np.maximum(mean(level**2) - mean(level) ** 2, 0))
    features = np.column_stack(
        [area, spread / area, mean(top_hat[rows, columns]), mean(level), deviation]
    )
    kept = (area >= _AREA_PX[0]) & (area <= _AREA_PX[1])
    kept[0] = False
    return Candidates((kept.cumsum() * kept)[regions], features[kept].astype(np.float32))


def count_microaneurysms(candidates: Candidates, models: MicroaneurysmModels) -> int:
    return int((models.candidates.probability(candidates.features) > models.keep_above).sum())


def _reconstructed(marker: Array, ceiling: Array) -> Array:
    """Grow the marker under the ceiling until it stops. Vessels refill; lone spots cannot."""
    while True:
        grown = cv2.min(cv2.dilate(marker, np.ones((3, 3), np.uint8)), ceiling)
        if np.array_equal(grown, marker):
            return grown
        marker = grown
