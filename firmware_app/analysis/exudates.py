"""The published exudate method: a four-class CNN on 12x12 patches, then a hue interval."""

from enum import IntEnum

import cv2
import numpy as np

from firmware_app.analysis.contrast import background
from firmware_app.analysis.lesions import NO_LESION, LesionMap
from firmware_app.inference.encoding import Network
from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array, Rgb

PATCH_PX = 12
EXUDATE_ABOVE = 4.0
"""A logit. The CNN learns from balanced classes, but exudate is about 1% of a diseased retina."""


class Patch(IntEnum):
    THICK_VESSEL = 0
    THIN_VESSEL = 1
    HEALTHY = 2
    EXUDATE = 3


def patch_logits(lesions: LesionMap, network: Network) -> Array:
    """For each pixel, how far exudate leads the other classes in the patch around it."""
    classes = network(lesions.contrast)
    lead = classes[..., Patch.EXUDATE] - np.maximum.reduce(
        [classes[..., patch] for patch in Patch if patch is not Patch.EXUDATE]
    )
    margin = PATCH_PX // 2 - 1  # cell i is the patch from pixel 2i
    full = np.pad(cv2.resize(lead, None, fx=2, fy=2), margin, constant_values=NO_LESION)
    return np.where(lesions.searched, full, np.float32(NO_LESION))


def relative_hue(view: View) -> Array:
    """HSL hue in degrees from the local background's, which survives a change of camera."""
    level = cv2.resize(background(view.rgb, view.mask), view.mask.shape[::-1])
    turned: Array = (_hue(view.rgb) - _hue(level) + 180) % 360 - 180
    return turned


def refined_by_hue(logits: Array, view: View, interval: tuple[float, float]) -> Array:
    hue = relative_hue(view)
    return np.where((hue >= interval[0]) & (hue <= interval[1]), logits, np.float32(NO_LESION))


def _hue(rgb: Rgb) -> Array:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2HLS)[..., 0]
