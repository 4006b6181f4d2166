"""Outline the optic disc and its cup, and mark the vessels on it."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from firmware_app.analysis.contrast import standardised
from firmware_app.inference.encoding import Network, sigmoid, unpack
from firmware_app.photo.field import Field, View, view_through
from firmware_app.photo.pixels import Array, Mask, Rgb
from firmware_app.photo.window import Window

DISC_PX = 192
CROP_DISCS = 1.9  # the crop's side, in disc diameters
RAYS = 72
_SMALLEST_AREA_PX = 700  # a tenth of a disc that fits its crop


class Part(IntEnum):
    """The disc network's classes."""

    DISC = 0
    CUP = 1
    VESSEL = 2


@dataclass(frozen=True)
class Outline:
    """A closed curve, as its distance from a centre along evenly spaced rays."""

    centre: Array
    radii: Array

    @property
    def points(self) -> Array:
        angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        points: Array = self.centre + self.radii[:, None] * rays
        return points

    @property
    def height(self) -> float:
        return float(np.ptp(self.points[:, 1]))

    @property
    def diameter(self) -> float:
        return 2 * float(np.sqrt(np.mean(self.radii**2)))


@dataclass(frozen=True)
class OpticDisc:
    """Outlines and masks are in the pixels of `view`."""

    view: View
    outline: Outline
    cup: Outline | None
    vessels: Mask
    confidence: float
    """Overlap of the outline with the network's soft mask; low when it is unsure or ragged."""

    @property
    def vcdr(self) -> float:
        """Vertical cup-to-disc ratio."""
        return min(1.0, self.cup.height / self.outline.height) if self.cup else 0.0

    @property
    def centre_px(self) -> Array:
        return self.view.window.to_source(self.outline.centre)

    @property
    def diameter_px(self) -> float:
        return self.outline.diameter * self.view.window.step

    @property
    def share_in_field(self) -> float:
        """How much of the disc's edge, with a little room around it, was photographed."""
        around = Outline(self.outline.centre, self.outline.radii * 1.04).points
        x, y = around.round().astype(int).clip(0, DISC_PX - 1).T
        return float(self.view.mask[y, x].mean())


def filled(points: Array, shape: tuple[int, ...]) -> Mask:
    """The pixels whose centres lie inside a polygon."""
    canvas = np.zeros(shape[:2], np.uint8)
    inward = points.mean(axis=0) - points  # fillPoly also takes the pixels that the edge touches
    drawn_in = points + 0.5 * inward / (np.hypot(*inward.T)[:, None] + 1e-9)
    cv2.fillPoly(canvas, [(drawn_in * 16).round().astype(np.int32)], 1, shift=4)
    return canvas.view(bool)


def outline_disc(
    rgb: Rgb, field: Field, centre: Array, diameter_px: float, network: Network
) -> OpticDisc | None:
    """Segment around a rough position, then again on a crop fitted to what was found."""
    disc = None
    for _ in range(2):
        window = Window.around(centre[0], centre[1], CROP_DISCS * diameter_px, DISC_PX)
        disc = segment(view_through(rgb, field, window), network)
        if disc is None:
            break
        centre, diameter_px = disc.centre_px, disc.diameter_px
    return disc


def segment(view: View, network: Network) -> OpticDisc | None:
    picture = standardised(view.rgb, view.mask)
    logits = unpack(network(picture)) + unpack(network(cv2.flip(picture, 1)))[..., ::-1]
    disc, cup, vessel = sigmoid(logits / 2)
    outline = _trace(disc, _SMALLEST_AREA_PX)
    if outline is None:
        return None
    inside = filled(outline.points, disc.shape)
    confidence = float(2 * disc[inside].sum() / (disc.sum() + inside.sum()))
    return OpticDisc(view, outline, _trace(cup * inside, 12), vessel > 0.5, confidence)


def _trace(probability: Array, smallest_area: int) -> Outline | None:
    """The largest region's outline, to a fraction of a pixel: probability summed along rays."""
    count, regions, stats, centres = cv2.connectedComponentsWithStats(
        (probability > 0.5).view(np.uint8)
    )
    if count < 2 or stats[1:, cv2.CC_STAT_AREA].max() < smallest_area:
        return None
    largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
    near = cv2.dilate((regions == largest).view(np.uint8), np.ones((7, 7), np.uint8))
    reach = DISC_PX // 2
    centre = centres[largest]
    polar = cv2.warpPolar(
        (probability * near).astype(np.float32),
        (reach, RAYS),
        (float(centre[0]), float(centre[1])),
        reach,
        cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS,
    )
    radii = np.maximum(polar.sum(axis=1) - 0.5, 0.5)
    return Outline(centre, (np.roll(radii, 1) + 2 * radii + np.roll(radii, -1)) / 4)
