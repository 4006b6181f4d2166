"""How pixels go into a network and how its logits come out, in training and on the device."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from firmware_app.photo.pixels import Array, Rgb

PIXEL_ZERO = 128
PIXEL_SCALE = 1 / 64
"""A network sees (pixel - PIXEL_ZERO) * PIXEL_SCALE, so a pixel is its own int8 encoding."""

Network: TypeAlias = Callable[[Rgb], Array]
"""From a picture to its logits: rows x columns x channels, float32."""


def unpack(logits: Array) -> Array:
    """Classes x height x width, from a half-size map with four logits a class in each cell."""
    rows, columns, channels = logits.shape
    cells = logits.reshape(rows, columns, channels // 4, 2, 2)
    full = np.empty((channels // 4, rows, 2, columns, 2), np.float32)
    for row in range(2):
        for column in range(2):
            full[:, :, row, :, column] = cells[..., row, column].transpose(2, 0, 1)
    return full.reshape(-1, 2 * rows, 2 * columns)


def sigmoid(logits: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return probability
