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
    logits: dict[Lesion, Array]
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
        _, regions = cv2.connectedComponents((self.logits[kind] > 0).view(np.uint8))
        return np.append(False, self.spots[kind].peaks > SURE).take(regions.astype(int))

    def share(self, area_px: float) -> float:
        return round(float(area_px) / max(1, int(np.count_nonzero(self.searched))), 6)


def find_lesions(view: View, disc: OpticDisc | None, network: Network) -> LesionMap:
    contrast = local_contrast(view.rgb, view.mask)
    searched = cv2.erode(view.mask.view(np.uint8), np.ones((_RIM_PX, _RIM_PX), np.uint8)).view(bool)
    if disc is not None:
        around = Outline(disc.outline.centre, disc.outline.radii * _DISC_MARGIN).points
        around = view.window.from_source(disc.view.window.to_source(around))
        searched &= ~filled(around, searched.shape)
    maps = unpack(network(contrast))
    np.copyto(maps, NO_LESION, where=~searched)
    logits = dict(zip(Lesion, maps, strict=True))
    spots = {kind: _spots(logits[kind]) for kind in Lesion}
    return LesionMap(view, contrast, searched, logits, spots)


def _spots(logits: Array) -> Spots:
    marked = logits > 0
    count, regions = cv2.connectedComponents(marked.view(np.uint8))
    pixels = np.flatnonzero(marked)
    spot = regions.ravel()[pixels].astype(int) - 1
    areas = np.bincount(spot, minlength=count - 1)
    rows, columns = np.divmod(pixels, logits.shape[1])
    sums = [np.bincount(spot, along, count - 1) for along in (columns, rows)]
    peaks = np.zeros(count - 1, np.float32)
    np.maximum.at(peaks, spot, logits.ravel()[pixels])
    return Spots(np.column_stack(sums) / areas[:, None], areas, peaks)
