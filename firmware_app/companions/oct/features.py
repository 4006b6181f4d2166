"""Thickness, total reflectance and fractal dimension, by layer and macular region."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from firmware_app.companions.oct.layers import LAYERS
from firmware_app.companions.oct.scans import Scan
from firmware_app.photo.pixels import Array

REGIONS = {
    "foveola": (0, 0.35),
    "fovea": (0.35, 1.85),
    "parafovea": (1.85, 2.85),
    "perifovea": (2.85, 5.85),
    "macula": (0, 5.85),
}
"""Inner and outer diameters in mm. The network works on the last."""
_SHORTEST_PROFILE_PX = 4


@dataclass(frozen=True)
class Features:
    """None where there is too little of the layer."""

    thickness: float | None
    """In microns."""
    reflectance: float | None
    """Brightness summed down the layer, in microns of pure white."""
    fractal_dimension: float | None


Measured = dict[str, dict[str, Features]]
"""By layer, then by region."""


def fovea_of(boundaries: Array, scan: Scan) -> int:
    """The thinnest place in the middle half of the scan."""
    width = scan.pixels.shape[1]
    thickness = np.nan_to_num(boundaries[-1] - boundaries[0], nan=len(scan.pixels))
    smooth = cv2.GaussianBlur(thickness[None], (0, 0), 0.08 / scan.mm_across)[0]
    return int(width // 4 + smooth[width // 4 : -width // 4].argmin())


def measure(scan: Scan, boundaries: Array) -> Measured:
    diameters = (
        2 * scan.mm_across * np.abs(np.arange(boundaries.shape[1]) - fovea_of(boundaries, scan))
    )
    traced = np.isfinite(boundaries).all(axis=0)
    edges = np.nan_to_num(boundaries + 0.5).round().astype(int).clip(0, len(scan.pixels))
    measured: Measured = {layer: {} for layer in LAYERS}
    for region, (inner, outer) in REGIONS.items():
        columns = np.flatnonzero(traced & (diameters >= inner) & (diameters < outer))
        for top, layer in enumerate(LAYERS):
            if not len(columns):
                measured[layer][region] = Features(None, None, None)
                continue
            profiles = [scan.pixels[edges[top, x] : edges[top + 1, x], x] for x in columns]
            thickness = np.diff(boundaries[top : top + 2, columns], axis=0).mean()
            total = np.concatenate(profiles).sum() / len(columns)
            microns = scan.scale.microns
            measured[layer][region] = Features(
                round(float(thickness * microns), 1),
                round(float(total * microns), 2),
                fractal_dimension(profiles),
            )
    return measured


def fractal_dimension(profiles: Sequence[Array]) -> float | None:
    """(5 - beta) / 2, where power falls as frequency to the -beta along the A-scans."""
    rise = run = 0.0
    lengths = np.array([len(profile) for profile in profiles])
    for length in np.unique(lengths[lengths >= _SHORTEST_PROFILE_PX]):
        alike = np.array([own for own in profiles if len(own) == length], np.float64)
        power = (np.abs(np.fft.rfft(alike, axis=1)[:, 1:]) ** 2).mean(axis=0)
        if power.min() > 1e-12:
            frequency = np.log(np.arange(1, len(power) + 1))
            centred = frequency - frequency.mean()
            rise += len(alike) * centred @ np.log(power)
            run += len(alike) * centred @ centred
    return round(float(5 + rise / run) / 2, 3) if run else None
