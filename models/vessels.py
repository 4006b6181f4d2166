"""Train the vessel teacher. It does not ship: it labels vessels for the networks that do."""

import numpy as np
import torch
from numpy.random import Generator

from firmware_app.analysis.contrast import local_contrast
from firmware_app.evaluation.labels import Case
from firmware_app.inference.encoding import sigmoid, unpack
from firmware_app.photo.field import VIEW_PX
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.statistics import dice
from models import simulate, training
from models.data import Sets, each, view_with_masks
from models.networks import ThinUNet, full_size

CROP_PX = 96
BATCH = 16


def network() -> ThinUNet:
    return ThinUNet(1, (16, 24, 32))


def label(net: torch.nn.Module, contrast: Rgb) -> Array:
    """Each pixel's probability of being vessel, from a picture's local contrast."""
    return sigmoid(unpack(training.predict(net, contrast))[0])


def _prepared(case: Case, cameras: int, rng: Generator) -> tuple[list[Rgb], Array]:
    view, (mask,) = view_with_masks(case, ["vessel"])
    pictures = [view.rgb, *(simulate.other_camera(view.rgb, rng, 2) for _ in range(cameras))]
    return [local_contrast(picture, view.mask) for picture in pictures], mask


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    eyes = each(lambda case: _prepared(case, 2, rng.spawn(1)[0]), sets.cases("vessels", "train"))
    held_out = [_prepared(case, 0, rng) for case in sets.cases("vessels", "val")]
    net = network()
    if resume:
        training.load("vessels", net)

    def crop() -> tuple[Rgb, Array]:
        pictures, mask = eyes[rng.integers(len(eyes))]
        centre = rng.normal(0.5, 0.18, 2).clip(0.1, 0.9) * VIEW_PX
        zoom, degrees = rng.uniform(0.65, 1.2), rng.uniform(0, 360)
        matrix = simulate.pose(centre, CROP_PX, zoom, degrees, rng.random() < 0.5)
        picture = simulate.warped(pictures[rng.integers(len(pictures))], matrix, CROP_PX, 128)
        return picture, simulate.warped(mask, matrix, CROP_PX)[..., None]

    def loss() -> torch.Tensor:
        pictures, masks = zip(*(crop() for _ in range(BATCH)), strict=True)
        logits = full_size(training.forward(net, pictures))
        return training.overlap_loss(logits, training.as_target(masks) / 255)

    def validate() -> float:
        return float(np.mean([dice(label(net, p[0]) > 0.5, mask > 127) for p, mask in held_out]))

    training.train("vessels", net, loss, validate, minutes, rate=5e-3)
