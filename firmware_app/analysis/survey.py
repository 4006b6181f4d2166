"""One look at the whole field: where the disc and fovea are, which eye, and what can be seen."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from firmware_app.analysis.contrast import vivid
from firmware_app.domain.findings import Eye
from firmware_app.inference.encoding import Network, sigmoid
from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array, Mask
from firmware_app.photo.window import Window, resized

SURVEY_PX = 320
CELLS = 40
SIZE_UNIT_CELLS = 8.0
SIZE_GAIN = 5.0  # the size map holds SIZE_GAIN * log(diameter / SIZE_UNIT_CELLS)
FOVEA_DISTANCE_DISCS = 2.55  # the usual distance from disc to fovea, in disc diameters
USUAL_DISC_SHARE = 0.155  # of a 50-degree field's width, on IDRiD
_FOUND = 0.25
_SURE_OF_SIDE = 3.0  # a logit; without a fovea, weaker ones were wrong one time in three


class Map(IntEnum):
    """The survey network's output channels."""

    DISC = 0
    FOVEA = 1
    DISC_SIZE = 2
    RIGHT_EYE = 3
    CLEAR = 4
    RETINA = 5


@dataclass(frozen=True)
class Survey:
    """Positions and lengths are in pixels of the decoded photograph."""

    disc: Array | None
    fovea: Array | None
    disc_diameter_px: float
    confidence: tuple[float, float]
    """Of the disc and the fovea."""
    right_eye: float
    """A logit."""
    clear: Array
    """By cell, the probability that fine detail can be seen; 0 outside the field."""
    in_field: Mask
    retina: float
    """The probability that this is a retina at all."""
    cells: Window

    @property
    def likelier_eye(self) -> Eye:
        return Eye.RIGHT if self.right_eye > 0 else Eye.LEFT

    @property
    def eye(self) -> Eye | None:
        return self.likelier_eye if abs(self.right_eye) >= _SURE_OF_SIDE else None

    @property
    def expected_fovea(self) -> Array | None:
        """Where the disc says that the fovea should be."""
        if self.disc is None:
            return None
        across = FOVEA_DISTANCE_DISCS * self.disc_diameter_px
        place: Array = self.disc + np.array([-across if self.right_eye > 0 else across, 0])
        return place

    @property
    def scale_px(self) -> float:
        """A usual disc's diameter in this eye. Discs vary more than their distance to the fovea."""
        if self.disc is None or self.fovea is None:
            return self.disc_diameter_px
        return float(np.hypot(*(self.disc - self.fovea))) / FOVEA_DISTANCE_DISCS

    def cells_within(self, centre: Array, radius_px: float) -> Mask:
        rows, columns = np.indices(self.clear.shape)
        x, y = self.cells.from_source(centre)
        near: Mask = np.hypot(columns - x, rows - y) <= max(radius_px / self.cells.step, 1.5)
        return near

    def clarity(self, centre: Array, radius_px: float) -> float:
        """Mean clarity of a circle's part in the field."""
        near = self.cells_within(centre, radius_px) & self.in_field
        return float(self.clear[near].mean()) if near.any() else 0.0


def survey(view: View, network: Network) -> Survey:
    """`view` is of the whole field, at SURVEY_PX."""
    picture = vivid(view.rgb, view.mask)
    mirrored = network(cv2.flip(picture, 1))[:, ::-1].copy()
    mirrored[..., Map.RIGHT_EYE] *= -1
    maps = (network(picture) + mirrored) / 2
    cells = Window(view.window.left, view.window.top, view.window.side, CELLS)
    in_field = resized(view.mask.view(np.uint8) * 255, CELLS) > 127

    disc_weights, disc_confidence = _peak(maps[..., Map.DISC])
    fovea_weights, fovea_confidence = _peak(maps[..., Map.FOVEA])
    disc = cells.to_source(_centre(disc_weights)) if disc_confidence > _FOUND else None
    fovea = cells.to_source(_centre(fovea_weights)) if fovea_confidence > _FOUND else None
    diameter = USUAL_DISC_SHARE * cells.side
    # Without a disc, the arcades still open away from where it is.
    side = float(maps[..., Map.RIGHT_EYE][in_field].mean()) if in_field.any() else 0.0
    if disc is not None:
        size = float((maps[..., Map.DISC_SIZE] * disc_weights).sum())
        diameter = SIZE_UNIT_CELLS * float(np.exp(size / SIZE_GAIN)) * cells.step
        side = float((maps[..., Map.RIGHT_EYE] * disc_weights).sum())
    if disc is not None and fovea is not None:
        across, down = (disc - fovea) / diameter
        if not 1.4 < np.hypot(across, down) < 4.5:
            fovea = None
        elif abs(across) > abs(down):
            side = 4 * across  # a right eye's disc lies to the right of its fovea
    return Survey(
        disc=disc,
        fovea=fovea,
        disc_diameter_px=diameter,
        confidence=(disc_confidence, fovea_confidence),
        right_eye=side,
        clear=sigmoid(maps[..., Map.CLEAR]) * in_field,
        in_field=in_field,
        retina=float(sigmoid(maps[..., Map.RETINA])[in_field].mean()) if in_field.any() else 0.0,
        cells=cells,
    )


def _peak(logits: Array) -> tuple[Array, float]:
    """Weights that sum to one over the highest hill of a heat map, and its height."""
    heat = sigmoid(logits)
    height = float(heat.max())
    above = np.maximum(heat - 0.3 * height, 0)
    _, hills = cv2.connectedComponents((above > 0).view(np.uint8))
    weights = above * (hills == hills.flat[heat.argmax()])
    return weights / weights.sum(), height


def _centre(weights: Array) -> Array:
    rows, columns = np.indices(weights.shape)
    return np.array([(columns * weights).sum(), (rows * weights).sum()])
