"""Find microaneurysms, haemorrhages, exudates and cotton-wool spots with the lesion U-Net."""

from dataclasses import dataclass

import cv2
import numpy as np

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.optic_disc import OpticDisc, Outline, filled
from firmware_app.domain.findings import Lesion, Lesions
from firmware_app.inference.encoding import Network, unpack
from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array, Mask, Rgb

NO_LESION = -12.0  # a logit
SURE = 4.0
"""A logit. Fainter spots add a little to the DR score, but are neither counted nor drawn."""
_RIM_PX = 9  # the field's edge carries glare
_DISC_MARGIN = 1.1


@dataclass(frozen=True)
class Spots:
    """Separate lesions of one kind, a row each."""

    centres: Array
    areas: Array
    peaks: Array
    """The highest logit in each."""
    pixels: Array
    """The flat index of every marked pixel. The last two have a row a pixel too."""
    logits: Array
    owners: Array

    @property
    def sure_areas(self) -> Array:
        areas: Array = self.areas[self.peaks > SURE]
        return areas


@dataclass(frozen=True)
class LesionMap:
    """Everything is in the pixels of `view`."""

    view: View
    contrast: Rgb
    searched: Mask
    """The field, less its rim and the disc."""
    cells: Array
    """The network's output."""
    spots: dict[Lesion, Spots]

    def summary(self) -> Lesions:
        exudate_area = self.spots[Lesion.EXUDATE].sure_areas.sum()
        return Lesions(
            microaneurysms=len(self.spots[Lesion.MICROANEURYSM].sure_areas),
            haemorrhages=len(self.spots[Lesion.HAEMORRHAGE].sure_areas),
            cotton_wool_spots=len(self.spots[Lesion.COTTON_WOOL].sure_areas),
            exudate_fraction=self.share(exudate_area),
        )

    def sure_mask(self, kind: Lesion) -> Mask:
        spots = self.spots[kind]
        return _mask(spots.pixels[spots.peaks[spots.owners] > SURE], self.searched.shape)

    def logits(self, kind: Lesion) -> Array:
        whole = unpack(self.cells)[list(Lesion).index(kind)]
        return np.where(self.searched, whole, np.float32(NO_LESION))

    def share(self, area_px: float) -> float:
        return round(float(area_px) / max(1, int(np.count_nonzero(self.searched))), 6)


def find_lesions(view: View, disc: OpticDisc | None, network: Network) -> LesionMap:
    contrast = local_contrast(view.rgb, view.mask)
    searched = cv2.erode(view.mask.view(np.uint8), np.ones((_RIM_PX, _RIM_PX), np.uint8)).view(bool)
    if disc is not None:
        around = Outline(disc.outline.centre, disc.outline.radii * _DISC_MARGIN).points
        around = view.window.from_source(disc.view.window.to_source(around))
        searched &= ~filled(around, searched.shape)
    cells = network(contrast)
    # Few pixels are marked, so only those are unpacked.
    marked = np.flatnonzero(cells > 0)
    down, across, kinds, lower, right = np.unravel_index(
        marked, (*cells.shape[:2], len(Lesion), 2, 2)
    )
    pixels = np.ravel_multi_index((2 * down + lower, 2 * across + right), searched.shape)
    logits, counted = cells.ravel()[marked], searched.ravel()[pixels]
    spots = {
        kind: _spots(pixels[own], logits[own], searched.shape)
        for number, kind in enumerate(Lesion)
        for own in [counted & (kinds == number)]
    }
    return LesionMap(view, contrast, searched, cells, spots)


def _mask(pixels: Array, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, bool)
    mask.ravel()[pixels] = True
    return mask


def _spots(pixels: Array, logits: Array, shape: tuple[int, ...]) -> Spots:
    count, regions = cv2.connectedComponents(_mask(pixels, shape).view(np.uint8))
    spot = regions.ravel()[pixels].astype(int) - 1
    areas = np.bincount(spot, minlength=count - 1)
    rows, columns = np.divmod(pixels, shape[1])
    sums = [np.bincount(spot, along, count - 1) for along in (columns, rows)]
    peaks = np.zeros(count - 1, np.float32)
    np.maximum.at(peaks, spot, logits)
    return Spots(np.column_stack(sums) / areas[:, None], areas, peaks, pixels, logits, spot)
