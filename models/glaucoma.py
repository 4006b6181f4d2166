"""Train the glaucoma classifier on the disc stage's crops.

Each set gives as many glaucomatous as healthy examples, so that the camera tells nothing.
"""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from firmware_app.analysis.glaucoma import appearance
from firmware_app.analysis.optic_disc import OpticDisc
from firmware_app.evaluation.labels import Case
from firmware_app.evaluation.statistics import auc
from models import disc, survey, training
from models.data import Sets, Split
from models.disc_crops import Crop, crop_disc, example
from models.networks import MobileClassifier

BATCH = 24
SHARES = {"hygd": 0.3, "odir": 0.38, "acrima": 0.25, "drishti": 0.07}


def network(pretrained: bool = False) -> MobileClassifier:
    return MobileClassifier(pretrained)


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    locate = partial(training.predict, training.load("survey", survey.network()))
    outline = partial(training.predict, training.load("disc", disc.network()))

    def found(case: Case) -> tuple[Crop, OpticDisc] | None:
        crop = crop_disc(case, locate)
        if crop is None or (seen := crop.outline(outline)) is None:
            return None
        crop.centre, crop.diameter = seen.centre_px, seen.diameter_px
        return crop, seen

    def discs(name: str, split: Split, label: int) -> list[tuple[Crop, OpticDisc]]:
        cases = sets.having(name, split, "glaucoma", label)
        every = 3 if name == "odir" and not label else 1
        return [pair for pair in map(found, cases[::every]) if pair]

    groups = [[[crop for crop, _ in discs(n, "train", y)] for y in (0, 1)] for n in SHARES]
    held_out = {
        name: [(label, seen) for label in (0, 1) for _, seen in discs(name, "val", label)]
        for name in ("hygd", "odir")
    }
    net = network(pretrained=not resume)
    if resume:
        training.load("glaucoma", net)

    def loss() -> torch.Tensor:
        labels = np.arange(BATCH) % 2
        chosen = rng.choice(len(groups), BATCH, p=list(SHARES.values()))
        pools = [groups[g][label] for g, label in zip(chosen, labels, strict=True)]
        pictures = [example(pool[rng.integers(len(pool))], rng, 0.07, 15)[0] for pool in pools]
        target = torch.from_numpy(labels) * 0.94 + 0.03
        logits = training.forward(net, pictures).flatten()
        return functional.binary_cross_entropy_with_logits(logits, target)

    def validate() -> float:
        predict = partial(training.predict, net)
        areas = {
            name: auc(*np.array([(y, appearance(seen, predict)) for y, seen in pairs]).T)
            for name, pairs in held_out.items()
        }
        print("  AUC", {name: round(area, 3) for name, area in areas.items()})
        return float(np.mean(list(areas.values())))

    training.train("glaucoma", net, loss, validate, minutes, rate=7e-4)
