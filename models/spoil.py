"""Simulated failures: photographs spoilt past grading, and pictures of no retina at all."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data as samples

from firmware_app.photo.pixels import Array, Rgb
from models import simulate

# scikit-image's astronaut and coffee are kept out, for the tests.
_SCENES = (
    *("brick", "camera", "cat", "clock", "coins", "grass", "gravel", "hubble_deep_field"),
    *("immunohistochemistry", "moon", "page", "rocket", "text", "cell"),
)


def spoilt(rgb: Rgb, disc_diameter_px: float, rng: Generator) -> tuple[Rgb, Array]:
    """The photograph with all or part of it ruined, and how ruined each pixel is, from 0 to 1."""
    everywhere = rng.random() < 0.55
    failure = rng.choice(
        5, p=[0.55, 0.12, 0.19, 0.14, 0] if everywhere else [0.1, 0.35, 0.15, 0.05, 0.35]
    )
    level = max(*cv2.mean(rgb)[:3], 1)
    if failure == 0:
        bad = _blurred(rgb, disc_diameter_px * np.exp(rng.uniform(np.log(0.024), np.log(0.1))), rng)
    elif failure == 1:
        bad = cv2.convertScaleAbs(rgb, alpha=rng.uniform(0, 11) / level)
    elif failure == 2:
        veil = rng.uniform(0.72, 0.97)
        colour = rng.uniform(150, 255) * (1 - rng.uniform(0, (0.05, 0.2, 0.3)) * rng.integers(2))
        bad = cv2.transform(rgb, np.column_stack([np.eye(3) * (1 - veil), veil * colour]))
    elif failure == 3:
        green = max(cv2.mean(rgb)[1], 1)
        lift = rng.uniform(0, 200)
        bad = cv2.convertScaleAbs(rgb, alpha=(rng.uniform(260, 420) - lift) / green, beta=lift)
    else:
        shades = ((0, 0, 0), (0, 0, 0), (255, 255, 255), (200, 140, 110), (90, 50, 35), (128,) * 3)
        bad = np.full_like(rgb, shades[rng.integers(len(shades))])
    share = np.ones(rgb.shape[:2], np.float32) if everywhere else _patch(len(rgb), rng)
    blended = cv2.blendLinear(bad, rgb, share, 1 - share)
    return (
        simulate.noisy(blended, rng.uniform(0, 3), rng) if rng.random() < 0.4 else blended
    ), share


def _blurred(rgb: Rgb, sigma: float, rng: Generator) -> Rgb:
    if rng.random() < 0.75:
        return cv2.GaussianBlur(rgb, (0, 0), sigma)
    length = min(int(6 * sigma) | 1, 41)  # the camera moved
    streak = np.zeros((length, length), np.float32)
    offset = int(rng.integers(length))
    cv2.line(streak, (0, offset), (length - 1, length - 1 - offset), 1.0)
    return cv2.filter2D(rgb, -1, (streak.T if rng.random() < 0.5 else streak) / streak.sum())


def _patch(size: int, rng: Generator) -> Array:
    """One side of a line, or a round shadow, with a hard or a soft edge."""
    y, x = np.indices((size, size), np.float32) / size - 0.5
    if rng.random() < 0.55:
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.integers(4) * np.pi / 2
        depth = x * np.cos(angle) + y * np.sin(angle) - rng.uniform(-0.15, 0.3)
    else:
        depth = rng.uniform(0.12, 0.36) - np.hypot(x - rng.normal(0, 0.2), y - rng.normal(0, 0.2))
    share: Array = (depth / rng.choice([0.004, 0.06, 0.16]) + 0.5).clip(0, 1).astype(np.float32)
    return share


@cache
def _scene(name: str) -> Rgb:
    picture: Array = getattr(samples, name)()
    return picture if picture.ndim == 3 else cv2.merge([picture] * 3)


def no_retina(size: int, rng: Generator) -> Rgb:
    """An everyday picture, often in a retina's colours, or a painted imitation of a retina."""
    orange = rng.uniform((150, 50, 0), (255, 150, 80))
    if rng.random() < 0.55:
        scene = _scene(_SCENES[rng.integers(len(_SCENES))])
        centre = rng.uniform(0.3, 0.7, 2) * scene.shape[1::-1]
        zoom = size / min(scene.shape[:2]) * rng.uniform(1, 3)
        matrix = simulate.pose(centre, size, zoom, rng.uniform(0, 360), mirror=False)
        rgb = cv2.warpAffine(scene, matrix, (size, size), borderMode=cv2.BORDER_REFLECT)
        if rng.random() < 0.5:
            depth = rng.uniform(0.2, 1)
            tint = np.outer(orange, [depth / 500] * 3)
            rgb = cv2.transform(rgb, np.column_stack([tint, orange * (1 - depth)]))
        return rgb
    rgb = np.full(
        (size, size, 3), orange if rng.random() < 0.8 else rng.uniform(0, 255, 3), np.uint8
    )
    for tone in (rng.uniform((230, 180, 80), 255), orange * 0.6):
        if rng.random() < 0.5:
            where = rng.integers(size // 6, 5 * size // 6, 2).tolist()
            cv2.circle(rgb, where, int(rng.integers(size // 20, size // 7)), tone.tolist(), -1)
    for _ in range(rng.integers(12) * (rng.random() < 0.3)):
        start, end = rng.integers(size, size=(2, 2)).tolist()
        cv2.line(rgb, start, end, (orange * 0.6).tolist(), int(rng.integers(1, 4)))
    rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.3, 3))
    mottle = simulate.smooth_noise(rgb.shape, int(rng.integers(4, 120)), rng) * rng.uniform(0, 0.1)
    rgb = cv2.multiply(rgb, cv2.merge([1 + mottle] * 3), dtype=cv2.CV_8U)
    return simulate.noisy(rgb, rng.uniform(0, 12) * rng.random(), rng)
