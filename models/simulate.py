"""Simulated cameras: the same retina in other colours, light, sharpness and compression."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from firmware_app.photo.pixels import Array, Rgb


def smooth_noise(shape: tuple[int, ...], cells: int, rng: Generator) -> Array:
    """A field of unit spread that changes about `cells` times across."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def recoloured(rgb: Rgb, rng: Generator) -> Rgb:
    """Another exposure, white balance, tone curve, saturation and veil."""
    saturation = rng.uniform(0.55, 1.25)
    mixed = cv2.transform(
        rgb, saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.6, 0.1])
    )
    gains = rng.uniform(0.45, 1.2) * np.exp(rng.normal(0, (0.1, 0.17, 0.3)))
    if rng.random() < 0.2:  # a very red camera
        redness = rng.uniform(0.42, 0.8)
        gains = rng.uniform(0.6, 1.2) * np.array([1, redness, redness * rng.uniform(0.4, 1.1)])
    veil = rng.uniform(0, 0.25) * rng.random() * rng.uniform(0.5, 1, 3)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    table = 255 * gains * (levels * (1 - veil) + veil * 0.7)
    return cv2.LUT(mixed, table.clip(0, 255).astype(np.uint8)[None])


def unevenly_lit(rgb: Rgb, rng: Generator) -> Rgb:
    light = np.exp(smooth_noise(rgb.shape, 3, rng) * rng.uniform(0, 0.25))
    return cv2.multiply(rgb, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def noisy(rgb: Rgb, spread: float, rng: Generator) -> Rgb:
    half_width = spread * 3**0.5
    grain = (rng.random(rgb.shape, np.float32) - 0.5) * (2 * half_width)
    return cv2.add(rgb, grain, dtype=cv2.CV_8U)


def compressed(rgb: Rgb, quality: int) -> Rgb:
    _, content = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB))


def other_camera(rgb: Rgb, rng: Generator, softest_px: float = 1.2) -> Rgb:
    """A photograph that is still gradable, as some other camera might have taken it."""
    rgb = recoloured(rgb, rng)
    if rng.random() < 0.5:
        rgb = unevenly_lit(rgb, rng)
    focus = rng.random()
    if focus < 0.55:
        soft = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.3, max(0.4, softest_px)))
        rgb = soft if focus < 0.4 else cv2.addWeighted(rgb, 1.8, soft, -0.8, 0)
    if rng.random() < 0.5:
        rgb = noisy(rgb, rng.uniform(0.5, 3.5), rng)
    return compressed(rgb, int(rng.integers(50, 96))) if rng.random() < 0.4 else rgb


def captioned(rgb: Rgb, rng: Generator) -> Rgb:
    """With a line of text burnt in somewhere."""
    text = "".join(rng.choice(list(string.ascii_letters + 3 * string.digits + "  :-/"), 14))
    where = (int(rng.integers(-20, rgb.shape[1] // 2)), int(rng.integers(10, rgb.shape[0])))
    colour = (255, 255, int(rng.choice([255, 255, 0])))
    font, weight = int(rng.integers(5)), int(rng.integers(1, 3))
    scale = rng.uniform(0.4, 1.2)
    return cv2.putText(rgb.copy(), text, where, font, scale, colour, weight, cv2.LINE_AA)


def pose(
    centre: Array, size: int, zoom: float, degrees: float, mirror: bool, stretch: float = 1.0
) -> Array:
    """The affine matrix that puts `centre` in the middle of a square of `size`."""
    turn = np.radians(degrees)
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = np.diag([-zoom if mirror else zoom, zoom * stretch]) @ rotation
    return np.column_stack([linear, (size - 1) / 2 - linear @ centre])


def warped(picture: Array, matrix: Array, size: int, surround: int = 0) -> Array:
    return cv2.warpAffine(picture, matrix, (size, size), borderValue=(surround,) * 4)
