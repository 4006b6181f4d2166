"""A square of a picture, seen at a fixed size."""

from dataclasses import dataclass

import cv2
import numpy as np

from firmware_app.photo.pixels import Array


@dataclass(frozen=True)
class Window:
    """`side` source pixels from (`left`, `top`), resampled to `size`. It may overhang."""

    left: int
    top: int
    side: int
    size: int

    @classmethod
    def around(cls, x: float, y: float, side: float, size: int) -> "Window":
        whole = max(2, round(side))
        return cls(round(x - (whole - 1) / 2), round(y - (whole - 1) / 2), whole, size)

    @property
    def step(self) -> float:
        """Source pixels per window pixel."""
        return self.side / self.size

    def cut(self, source: Array) -> Array:
        """The window's pixels, zero where it overhangs the source."""
        height, width = source.shape[:2]
        square = np.zeros((self.side, self.side, *source.shape[2:]), source.dtype)
        x0, y0 = max(self.left, 0), max(self.top, 0)
        x1, y1 = min(self.left + self.side, width), min(self.top + self.side, height)
        if x0 < x1 and y0 < y1:
            square[y0 - self.top : y1 - self.top, x0 - self.left : x1 - self.left] = source[
                y0:y1, x0:x1
            ]
        return resized(square, self.size)

    def to_source(self, points: Array) -> Array:
        """Window (x, y) to source (x, y); whole numbers are pixel centres in both."""
        moved: Array = (points + 0.5) * self.step - 0.5 + (self.left, self.top)
        return moved

    def from_source(self, points: Array) -> Array:
        moved: Array = (points - (self.left, self.top) + 0.5) / self.step - 0.5
        return moved


def resized(square: Array, size: int) -> Array:
    """Resample a square picture without aliasing."""
    method = cv2.INTER_AREA if square.shape[0] > size else cv2.INTER_LINEAR
    return cv2.resize(square, (size, size), interpolation=method)
