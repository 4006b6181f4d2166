"""Train the published 12x12 CNN, with all four classes cut from the same IDRiD photographs.

Exudates are the experts'. Vessels are model-labelled, and split at their median calibre.
"""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from skimage.morphology import skeletonize
from torch.nn import functional

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.exudates import PATCH_PX, Patch
from firmware_app.evaluation.labels import Case
from firmware_app.photo.pixels import Array, Mask
from models import simulate, training, vessels
from models.data import Sets, view_with_masks
from models.lesions import KINDS
from models.networks import patch_cnn

BATCH = 256
PER_CLASS = 1200  # from each photograph

network = patch_cnn


def _grown(mask: Mask, by_px: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * by_px + 1,) * 2, np.uint8)).view(bool)


def _patches(
    case: Case, teacher: torch.nn.Module, cameras: int, rng: Generator
) -> tuple[Array, Array]:
    view, masks = view_with_masks(case, [*KINDS, "disc"])
    contrast = local_contrast(view.rgb, view.mask)
    vessel = vessels.label(teacher, contrast)
    marked = np.any(np.array(masks) > 0, axis=0)
    inside = ~_grown(~np.pad(view.mask[1:-1, 1:-1], 1), PATCH_PX)
    middle = skeletonize(vessel > 0.5) & inside & ~_grown(marked, 3)  # type: ignore[no-untyped-call]
    calibre = cv2.GaussianBlur(vessel, (0, 0), 3)
    thick = calibre > np.median(calibre[middle])
    exudate = masks[KINDS.index("exudate")]
    places = {
        Patch.THICK_VESSEL: middle & thick,
        Patch.THIN_VESSEL: middle & ~thick,
        Patch.HEALTHY: inside & ~_grown(marked | (vessel > 0.5), 2),
        Patch.EXUDATE: inside & (exudate > 127),
    }
    pictures = [contrast]
    pictures += [
        local_contrast(simulate.other_camera(view.rgb, rng), view.mask) for _ in range(cameras)
    ]
    count = min(PER_CLASS, *(int(place.sum()) for place in places.values()))
    half = PATCH_PX // 2
    patches = [
        pictures[rng.integers(len(pictures))][y - half : y + half, x - half : x + half]
        for place in places.values()
        for y, x in rng.choice(np.argwhere(place), count, replace=False)
    ]
    return np.array(patches), np.repeat(list(places), count)


def balanced_patches(cases: list[Case], cameras: int, rng: Generator) -> tuple[Array, Array]:
    teacher = training.load("vessels", vessels.network())
    patches, labels = zip(*(_patches(case, teacher, cameras, rng) for case in cases), strict=True)
    return np.concatenate(patches), np.concatenate(labels)


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    patches, labels = balanced_patches(sets.cases("idrid-lesions", "train"), 1, rng)
    held_out, truth = balanced_patches(sets.cases("idrid-lesions", "val"), 0, rng)
    net = network()
    if resume:
        training.load("exudate_patches", net)

    def loss() -> torch.Tensor:
        chosen = rng.integers(len(labels), size=BATCH)
        turned = np.rot90(patches[chosen], int(rng.integers(4)), (1, 2))[:, :: rng.choice([1, -1])]
        logits = training.forward(net, list(turned)).flatten(1)
        return functional.cross_entropy(logits, torch.from_numpy(labels[chosen]))

    def validate() -> float:
        net.eval()
        with torch.no_grad():
            given = training.forward(net, list(held_out)).flatten(1).argmax(1).numpy()
        exudate_error = np.mean((given == Patch.EXUDATE) != (truth == Patch.EXUDATE))
        print(f"  error: {np.mean(given != truth):.3f}; exudate or not: {exudate_error:.3f}")
        return float(np.mean(given == truth))

    training.train("exudate_patches", net, loss, validate, minutes, rate=4e-3)
