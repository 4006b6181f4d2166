"""Take the camera's exposure and colour out of a view before a network sees it."""

import cv2
import numpy as np

from firmware_app.photo.pixels import Array, Mask, Rgb

_BACKGROUND_STEP = 8
_BACKGROUND_WINDOW = 25  # 200 px of the view: wider than plaques of exudate and large bleeds
_CONTRAST_GAIN = 170.0  # grey levels for a doubling of brightness
_VESSEL_DEPTH = 24.0
_DARK_FLOOR = 10.0  # keeps the noise of unlit areas from being amplified without limit


def background(rgb: Rgb, mask: Mask) -> Rgb:
    """The retina's local median colour at an eighth of the size, carried past the field's edge."""
    size = (rgb.shape[1] // _BACKGROUND_STEP, rgb.shape[0] // _BACKGROUND_STEP)
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    inside = cv2.resize(mask.view(np.uint8) * 255, size, interpolation=cv2.INTER_AREA) == 255
    weight = inside.astype(np.float32)
    nearby = cv2.GaussianBlur(small * weight[..., None], (0, 0), 3)
    nearby /= cv2.GaussianBlur(weight, (0, 0), 3)[..., None] + 1e-6
    filled = np.where(inside[..., None], small, nearby).astype(np.uint8)
    return cv2.medianBlur(filled, _BACKGROUND_WINDOW)


def local_contrast(rgb: Rgb, mask: Mask) -> Rgb:
    """(photograph - background) / background about mid-grey, which is also the surround.

    Haze and a camera's tone curve dim lesions and vessels alike, so the vessels set the gain.
    """
    size = (rgb.shape[1], rgb.shape[0])
    level = background(rgb, mask)
    # Blue is nearly black on many cameras, so it is measured against green.
    floor = _DARK_FLOOR / _shortfall(rgb, mask)
    gain = _CONTRAST_GAIN / (level[..., [0, 1, 1]].astype(np.float32) + floor)
    depth = _vessel_depth(rgb, mask, gain[..., 1])
    gain *= np.clip(_VESSEL_DEPTH / max(depth, 1), 0.65, 2.4)
    difference = cv2.subtract(rgb, cv2.resize(level, size), dtype=cv2.CV_16S)
    scaled = cv2.multiply(difference, cv2.resize(gain, size), dtype=cv2.CV_16S)
    return _on_grey(cv2.add(scaled, np.full(3, 128.0), dtype=cv2.CV_8U), mask)


def _vessel_depth(rgb: Rgb, mask: Mask, gain: Array) -> float:
    """How many grey levels the large vessels would lie below their surroundings."""
    size = (2 * gain.shape[1], 2 * gain.shape[0])
    green = cv2.resize(cv2.extractChannel(rgb, 1), size, interpolation=cv2.INTER_AREA)
    depth = (cv2.medianBlur(green, 9).astype(np.float32) - green) * cv2.resize(gain, size)
    field = cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    inside = cv2.erode(field, np.ones((9, 9), np.uint8)).view(bool)
    return float(np.percentile(depth[inside], 97)) if inside.any() else _VESSEL_DEPTH


def standardised(rgb: Rgb, mask: Mask) -> Rgb:
    """Each channel about mid-grey, with one gain for all that evens out the contrast."""
    mean, spread = (v.ravel() for v in cv2.meanStdDev(rgb, mask=mask.view(np.uint8)))
    gain = 40 / max(float(spread[:2].mean()), 5.0)
    matrix = np.column_stack([np.eye(3) * gain, 128 - mean * gain])
    return _on_grey(cv2.transform(rgb, matrix), mask)


def brightened(rgb: Rgb, mask: Mask) -> Rgb:
    """Dim pictures raised towards a usual level. Colour, haze and true darkness remain."""
    return cv2.convertScaleAbs(rgb, alpha=_shortfall(rgb, mask))


def vivid(rgb: Rgb, mask: Mask) -> Rgb:
    """Brightened, with a very red camera's green raised and detail boosted.

    Otherwise a network takes a camera's colour for the haze and darkness of failed captures.
    """
    red, green, _, _ = cv2.mean(rgb, mask.view(np.uint8))
    lift = float(np.clip(0.6 * red / max(green, 1), 1, 2.5))
    balanced = cv2.transform(rgb, np.diag([1, lift, lift]) * _shortfall(rgb, mask))
    return cv2.addWeighted(balanced, 2.5, cv2.blur(balanced, (11, 11)), -1.5, 0)


def _shortfall(rgb: Rgb, mask: Mask) -> float:
    """How many times dimmer than usual a picture is, up to four."""
    level = max(cv2.mean(rgb, mask.view(np.uint8))[:3])
    return float(np.clip(150 / max(level, 1), 1, 4))


def _on_grey(rgb: Array, mask: Mask) -> Rgb:
    return cv2.copyTo(rgb, mask.view(np.uint8), np.full_like(rgb, 128))
