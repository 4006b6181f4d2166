"""Roomy crops around the disc, and the varied examples that the disc's networks learn from."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from firmware_app.analysis.contrast import standardised
from firmware_app.analysis.optic_disc import CROP_DISCS, DISC_PX, OpticDisc, outline_disc
from firmware_app.analysis.survey import SURVEY_PX, survey
from firmware_app.evaluation.labels import Case
from firmware_app.inference.encoding import Network
from firmware_app.photo.field import Field, View, find_field, view_through, whole_view
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.reader import read_photo
from firmware_app.photo.window import Window
from models import simulate

ROOMY_PX = 320
ROOMY_DISCS = 3.0


@dataclass
class Crop:
    case: Case
    view: View
    masks: Array
    """Disc, cup and vessel, from 0 to 255."""
    known: Array
    """Which of the three masks hold labels."""
    centre: Array
    diameter: float

    def outline(self, network: Network) -> OpticDisc | None:
        """What the device's disc stage makes of this crop."""
        hull = cv2.convexHull(cv2.findNonZero(self.view.mask.view(np.uint8))).reshape(-1, 2)
        field = Field(ROOMY_PX / 2, ROOMY_PX / 2, ROOMY_PX, hull.astype(float), False, ROOMY_PX**2)
        middle = np.full(2, (ROOMY_PX - 1) / 2)
        return outline_disc(self.view.rgb, field, middle, ROOMY_PX / ROOMY_DISCS, network)

    def fit_to(self, disc: Array) -> None:
        area = cv2.moments(disc / 255)
        self.centre = np.array([area["m10"], area["m01"]]) / area["m00"]
        self.diameter = 2 * np.sqrt(area["m00"] / np.pi)


def crop_disc(case: Case, survey_network: Network) -> Crop | None:
    """The disc where the survey finds it, unless it is too poor to learn from."""
    rgb = read_photo(case.photo).rgb
    field = find_field(rgb)
    seen = survey(whole_view(rgb, field, SURVEY_PX), survey_network)
    if seen.disc is None or seen.clarity(seen.disc, seen.disc_diameter_px / 2) < 0.2:
        return None
    window = Window.around(
        seen.disc[0], seen.disc[1], ROOMY_DISCS * seen.disc_diameter_px, ROOMY_PX
    )
    known = np.array([part in case.masks for part in ("disc", "cup", "vessel")])
    masks = np.zeros((ROOMY_PX, ROOMY_PX, 3), np.uint8)
    for index, part in enumerate(("disc", "cup", "vessel")):
        if known[index]:
            masks[..., index] = window.cut(case.mask(part, rgb.shape).view(np.uint8) * 255)
    middle = np.full(2, (ROOMY_PX - 1) / 2)
    crop = Crop(
        case, view_through(rgb, field, window), masks, known, middle, ROOMY_PX / ROOMY_DISCS
    )
    if known[0]:
        crop.fit_to(masks[..., 0])
    return crop


def example(
    crop: Crop,
    rng: Generator,
    looseness: float,
    turn_degrees: float,
    reshape_cup: bool = False,
    size: int = DISC_PX,
) -> tuple[Rgb, Array, Array]:
    """A network input, its masks, and which of its pixels were photographed."""
    zoom = size / (CROP_DISCS * crop.diameter) * np.exp(rng.normal(0, looseness))
    centre = crop.centre + rng.normal(0, 0.6 * looseness * crop.diameter, 2)
    degrees = rng.normal(0, turn_degrees) + 180 * rng.integers(2)
    matrix = simulate.pose(
        centre, size, zoom, degrees, rng.random() < 0.5, np.exp(rng.normal(0, 0.04))
    )
    grid = np.indices((size, size), np.float32)[::-1].transpose(1, 2, 0).copy()
    source = cv2.transform(grid, cv2.invertAffineTransform(matrix))
    if reshape_cup:
        source = _with_another_cup(source, crop, rng)
    rgb, masks, inside = (
        cv2.remap(picture, source[..., 0], source[..., 1], cv2.INTER_LINEAR)
        for picture in (crop.view.rgb, crop.masks, crop.view.mask.view(np.uint8))
    )
    if rng.random() < 0.25:  # a tight crop
        half = zoom * crop.diameter * rng.uniform(0.58, 0.95)
        inside *= (np.abs(grid - matrix @ [*crop.centre, 1]) < half).all(axis=2)
    if rng.random() < 0.2:  # a camera that clips red on the disc
        rgb = cv2.transform(rgb, np.diag([rng.uniform(1.1, 1.8), rng.uniform(0.9, 1.3), 1]))
    if rng.random() < 0.85:
        rgb = simulate.other_camera(rgb, rng, 1.8 * size / DISC_PX)
    return standardised(rgb, inside.view(bool)), masks, inside


def _with_another_cup(source: Array, crop: Crop, rng: Generator) -> Array:
    """Shrink the middle of the disc, leaving its edge: DRISHTI has hardly any small cups."""
    offset = source - crop.centre.astype(np.float32)
    radius = np.minimum(np.hypot(offset[..., 0], offset[..., 1]) / (crop.diameter / 2), 1)
    swell = 1 + rng.uniform(-0.2, 1.5) * (1 - radius) ** 1.3
    moved: Array = (crop.centre + offset * swell[..., None]).astype(np.float32)
    return moved
