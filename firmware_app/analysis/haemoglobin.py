"""The Laguna haemoglobin indices of the optic disc.

With f = (R - G) / R on the camera's own colours, Hb% = 100 * f(tissue) / f(vessels).
"""

from dataclasses import dataclass

import cv2
import numpy as np

from firmware_app.analysis.optic_disc import RAYS, OpticDisc, filled
from firmware_app.domain.findings import Eye, Laguna
from firmware_app.inference.fitted import Linear
from firmware_app.photo.pixels import Array, Mask

RINGS, WEDGES = 3, 8
TEMPORAL, SUPERIOR, NASAL, INFERIOR = 0, 2, 4, 6
_CLIPPED_RED = 245  # some cameras' white is 249, and JPEG smears it over a few levels
_FEWEST_VESSEL_PIXELS = 40
_PALEST_VESSELS = 0.08  # f; below this the reference is noise
_CUP_HB_SHARE = 0.9  # the cup is tissue with less than this share of the outer ring's Hb


@dataclass(frozen=True)
class Haemoglobin:
    """`map` and `measured` are in the pixels of the disc's view."""

    map: Array
    """Hb%, carried across vessels and clipped pixels from the tissue beside them; NaN outside."""
    measured: Mask
    total: float
    sectors: Array
    """Rings x wedges."""
    slope: float
    cup_fraction: float
    vcdr: float

    def rim_ratio(self, wedge: int) -> float:
        """A wedge's outer two rings against the nasal and temporal wedges'."""
        rim = self.sectors[1:]
        return float(rim[:, wedge].mean() / max(rim[:, [NASAL, TEMPORAL]].mean(), 1))

    @property
    def features(self) -> Array:
        ratios = [self.rim_ratio(SUPERIOR), self.rim_ratio(INFERIOR)]
        summary = [self.total / 100, self.slope / self.total, self.cup_fraction, self.vcdr, *ratios]
        return np.concatenate([summary, self.sectors.ravel() / self.total])

    def indices(self, index: Linear) -> Laguna:
        return Laguna(
            total_hb=round(self.total, 1),
            sector_hb=tuple(self.sectors.ravel().round(1).tolist()),
            slope=round(self.slope, 1),
            superior_rim_ratio=round(self.rim_ratio(SUPERIOR), 3),
            inferior_rim_ratio=round(self.rim_ratio(INFERIOR), 3),
            cup_fraction=round(self.cup_fraction, 3),
            vcdr=round(self.vcdr, 3),
            index=round(index(self.features), 2),
        )


def measure_haemoglobin(disc: OpticDisc, eye: Eye) -> Haemoglobin | None:
    """None when clipped red leaves under half the tissue, or no vessel can be the reference."""
    red, green = (disc.view.rgb[..., channel].astype(np.float32) for channel in (0, 1))
    f = (red - green) / np.maximum(red, 1)
    inside = filled(disc.outline.points, f.shape)
    usable = inside & disc.view.mask & (red < _CLIPPED_RED)
    vessels, cross = disc.vessels.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    reference = usable & cv2.erode(vessels, cross).view(bool)  # a vessel's edge is part tissue
    tissue = inside & ~cv2.dilate(vessels, cross).view(bool)
    measured = tissue & usable
    if 2 * measured.sum() <= tissue.sum() or reference.sum() < _FEWEST_VESSEL_PIXELS:
        return None
    if f[reference].mean() < _PALEST_VESSELS or f[measured].mean() <= 0:
        return None

    hb = 100 * f / f[reference].mean()
    smooth = _carried_across(hb, measured)
    radius, wedge = _polar(disc, eye)
    sector = np.minimum((radius * RINGS).astype(int), RINGS - 1) * WEDGES + wedge
    sectors = np.array(
        [
            hb[own].mean() if (own := measured & here).sum() >= 5 else smooth[here].mean()
            for here in (inside & (sector == number) for number in range(RINGS * WEDGES))
        ],
        float,
    ).reshape(RINGS, WEDGES)
    cup = _largest(inside & (smooth < _CUP_HB_SHARE * sectors[-1].mean()))
    return Haemoglobin(
        map=np.where(inside, smooth, np.nan),
        measured=measured,
        total=float(hb[measured].mean()),
        sectors=sectors,
        slope=float(np.polyfit(radius[measured], hb[measured], 1)[0]),
        cup_fraction=float(cup.sum() / inside.sum()),
        vcdr=float(cup.any(axis=1).sum() / inside.any(axis=1).sum()),
    )


def _polar(disc: OpticDisc, eye: Eye) -> tuple[Array, Array]:
    """Each pixel's distance as a share of the outline's radius there, and its wedge."""
    rows, columns = np.indices(disc.vessels.shape, np.float32)
    across, down = columns - disc.outline.centre[0], rows - disc.outline.centre[1]
    ray = np.rint(np.arctan2(down, across) * RAYS / (2 * np.pi)).astype(int) % RAYS
    temporal = -across if eye is Eye.RIGHT else across
    wedge = np.rint(np.arctan2(-down, temporal) * WEDGES / (2 * np.pi)).astype(int) % WEDGES
    return np.hypot(across, down) / disc.outline.radii[ray], wedge


def _carried_across(values: Array, measured: Mask) -> Array:
    """Smooth the measured values, reaching further wherever none is near."""
    weight = measured.astype(np.float32)
    weighted = np.dstack([values * weight, weight])
    sums = cv2.GaussianBlur(weighted, (0, 0), 2) + 0.01 * cv2.GaussianBlur(weighted, (0, 0), 7)
    smooth: Array = (sums[..., 0] + 1e-6 * values[measured].mean()) / (sums[..., 1] + 1e-6)
    return smooth


def _largest(mask: Mask) -> Mask:
    count, regions, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return regions == 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else mask
