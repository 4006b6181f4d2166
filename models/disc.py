"""Train the U-Net for disc, cup and vessels.

Discs come from DRISHTI and IDRiD and cups from DRISHTI. Vessels are model-labelled by the teacher,
and discs on the other cameras by this network's own confident outlines.
"""

from functools import partial

import cv2
import numpy as np
import torch
from numpy.random import Generator

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.optic_disc import OpticDisc, Outline, Part, filled
from firmware_app.inference.encoding import Network
from firmware_app.photo.pixels import Mask
from firmware_app.photo.window import resized
from firmware_app.statistics import dice
from models import survey, training, vessels
from models.data import Sets, Split
from models.disc_crops import ROOMY_PX, Crop, crop_disc, example
from models.networks import MobileUNet, full_size

BATCH = 12
SHARES = {
    "drishti": 0.36,
    "idrid-lesions": 0.2,
    "idrid-grades": 0.04,
    "odir": 0.14,
    "hygd": 0.14,
    "acrima": 0.08,
    "vessels": 0.04,
}
_EVERY = {"idrid-grades": 4, "odir": 12, "hygd": 2, "acrima": 4}
_TEACHER_PX = 480  # a roomy crop at the scale of a 1,024 px field
_CONFIDENT = 0.955


def network(pretrained: bool = False) -> MobileUNet:
    return MobileUNet(4 * len(Part), (16, 24, 48, 64, 96), pretrained)


def _drawn(disc: OpticDisc, outline: Outline | None) -> Mask:
    if outline is None:
        return np.zeros((ROOMY_PX, ROOMY_PX), bool)
    return filled(disc.view.window.to_source(outline.points), (ROOMY_PX, ROOMY_PX))


def _label_vessels(crop: Crop, teacher: torch.nn.Module) -> None:
    inside = resized(crop.view.mask.view(np.uint8), _TEACHER_PX).view(bool)
    contrast = local_contrast(resized(crop.view.rgb, _TEACHER_PX), inside)
    crop.masks[..., Part.VESSEL] = 255 * resized(vessels.label(teacher, contrast), ROOMY_PX)
    crop.known[Part.VESSEL] = True


def _teach_itself(crop: Crop, net: Network) -> None:
    disc = crop.outline(net)
    crop.known[Part.DISC] = False
    if (
        disc
        and disc.confidence > _CONFIDENT
        and disc.outline.radii.std() < 0.05 * disc.outline.diameter
    ):
        crop.masks[..., Part.DISC] = cv2.blur(
            _drawn(disc, disc.outline).view(np.uint8) * 255, (3, 3)
        )
        crop.known[Part.DISC] = True
        crop.fit_to(crop.masks[..., Part.DISC])


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    locate = partial(training.predict, training.load("survey", survey.network()))
    teacher = training.load("vessels", vessels.network())

    def crops(name: str, split: Split) -> list[Crop]:
        found = (
            crop_disc(case, locate) for case in sets.cases(name, split)[:: _EVERY.get(name, 1)]
        )
        return [crop for crop in found if crop]

    groups = [crops(name, "train") for name in SHARES]
    unmasked = [crop for group in groups for crop in group if not crop.known[Part.DISC]]
    for crop in (crop for group in groups for crop in group if not crop.known[Part.VESSEL]):
        _label_vessels(crop, teacher)
    held_out = crops("drishti", "val") + crops("idrid-lesions", "val")
    net = network(pretrained=not resume)
    predict = partial(training.predict, net)
    checks = 0

    def relabel() -> None:
        for crop in unmasked:
            _teach_itself(crop, predict)
        print("  outlined", [f"{sum(c.known[0] for c in group)}/{len(group)}" for group in groups])

    def loss() -> torch.Tensor:
        taught = resume or checks >= 2
        shares = np.array(list(SHARES.values())) ** (1 if taught else 3)
        chosen = [
            groups[g][rng.integers(len(groups[g]))]
            for g in rng.choice(len(groups), BATCH, p=shares / shares.sum())
        ]
        pictures, masks, inside = zip(
            *(example(c, rng, 0.12, 25, c.known[Part.CUP] and rng.random() < 0.6) for c in chosen),
            strict=True,
        )
        known = [crop.known * seen[..., None] for crop, seen in zip(chosen, inside, strict=True)]
        for crop, weights in zip(chosen, known, strict=True):
            weights[..., Part.DISC] = crop.known[Part.DISC]  # a disc cut by the frame goes on
        logits = full_size(training.forward(net, pictures))
        return training.overlap_loss(
            logits, training.as_target(masks) / 255, training.as_target(known)
        )

    def validate() -> float:
        nonlocal checks
        checks += 1
        if checks in (2, 4):
            relabel()
        scores: dict[Part, list[float]] = {Part.DISC: [], Part.CUP: []}
        for crop in held_out:
            disc = crop.outline(predict)
            for part in (part for part in scores if crop.known[part]):
                marked = (
                    _drawn(disc, disc.cup if part is Part.CUP else disc.outline) if disc else None
                )
                scores[part].append(
                    0 if marked is None else dice(marked, crop.masks[..., part] > 127)
                )
        disc_dice, cup_dice = (float(np.mean(values)) for values in scores.values())
        print(f"  Dice: disc {disc_dice:.3f}, cup {cup_dice:.3f}")
        return (disc_dice + cup_dice) / 2

    if resume:
        training.load("disc", net)
        relabel()
    training.train("disc", net, loss, validate, minutes, rate=2e-3)
