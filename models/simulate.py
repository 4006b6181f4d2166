"""Simulated cameras: the same retina in other colours, light, sharpness and compression."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from firmware_app.photo.field import find_field, whole_view
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.reader import Photo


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
    if rng.random() < 0.3:  # a very red camera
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


def handheld(photo: Photo, rng: Generator) -> Photo:
    """The field, at once soft, noisy, off colour, unevenly lit, flared, small and compressed."""
    size = int(rng.integers(640, 900))
    view = whole_view(photo.rgb, find_field(photo.rgb), size)
    rgb = cv2.GaussianBlur(view.rgb, (0, 0), rng.uniform(0.6, 1.2))
    rgb = unevenly_lit(recoloured(rgb, rng), rng)
    y, x = np.indices((size, size), np.float32) / size - 0.5
    angle = rng.uniform(0, 2 * np.pi)
    away = np.hypot(x - 0.5 * np.cos(angle), y - 0.5 * np.sin(angle)) / rng.uniform(0.1, 0.3)
    flare = np.exp(-(away**2))[..., None] * rng.uniform(30, 90) * np.array([0.9, 1, 1])
    rgb = noisy(cv2.add(rgb, flare, dtype=cv2.CV_8U), rng.uniform(1.5, 3.5), rng)
    rgb = compressed(cv2.copyTo(rgb, view.mask.view(np.uint8)), int(rng.integers(60, 80)))
    return Photo(rgb, 1, (size, size))


def other_contrast(contrast: Rgb, rng: Generator, px: float = 1.0) -> Rgb:
    """What is left of another camera after `local_contrast`, for a fraction of the work.

    `px` is the size of a pixel of the 1,024 px view in this picture.
    """
    mixing = np.diag(np.exp(rng.normal(0, (0.25, 0.05, 0.35))))
    mixing[[0, 2], 1] = rng.normal(0, 0.12, 2)
    mixing *= (rng.random((3, 1)) > [[0.08], [0], [0.12]]) * np.exp(rng.normal(0, 0.16))
    contrast = cv2.transform(contrast, np.column_stack([mixing, 128 * (1 - mixing.sum(axis=1))]))
    if rng.random() < 0.25:
        contrast = _blemished(contrast, rng, px)
    focus = rng.random()
    if focus < 0.4:
        soft = cv2.GaussianBlur(contrast, (0, 0), max(0.4, px * rng.uniform(0.5, 1.7)))
        contrast = soft if focus < 0.27 else cv2.addWeighted(contrast, 1.7, soft, -0.7, 0)
    if rng.random() < 0.45:
        side = round(len(contrast) / max(1, px * rng.uniform(0.8, 2.4)))
        grain = rng.standard_normal((side, side, int(rng.choice([1, 3]))), np.float32)
        grain = np.repeat(grain, 3 // grain.shape[2], 2) * rng.uniform(1, 9) * px**0.5
        contrast = cv2.add(contrast, cv2.resize(grain, contrast.shape[1::-1]), dtype=cv2.CV_8U)
    return compressed(contrast, int(rng.integers(25, 90))) if rng.random() < 0.25 else contrast


def _blemished(contrast: Rgb, rng: Generator, px: float) -> Rgb:
    """With specks of dust, which darken all colours alike, and reflections, which are bluish."""
    marks = np.full_like(contrast, 128)
    for _ in range(rng.integers(1, 5)):
        dust = rng.random() < 0.5
        colour = -rng.uniform((0.9, 0.9, 0.3), 1.1) if dust else rng.uniform((0.3, 0.7, 1), 1.2)
        radius = rng.uniform(3, 16 if dust else 28) * px
        where = rng.integers(len(contrast), size=2).tolist()
        tone = 128 + colour * rng.uniform(10, 35 if dust else 70)
        cv2.circle(marks, where, round(radius), tone.tolist(), -1)
    reach = max(3, round(rng.uniform(6, 20) * px))
    return cv2.addWeighted(contrast, 1, cv2.blur(marks, (reach, reach)), 1, -128)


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


def warped(
    picture: Array, matrix: Array, size: int, surround: int = 0, method: int = cv2.INTER_LINEAR
) -> Array:
    return cv2.warpAffine(picture, matrix, (size, size), flags=method, borderValue=(surround,) * 4)
