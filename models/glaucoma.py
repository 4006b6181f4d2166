"""Train the glaucoma classifier on the disc stage's crops.

Each set gives as many glaucomatous as healthy examples, so that the camera tells nothing. A second
output learns the disc network's cup ratio (model-labelled), which draws its attention to the rim.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from firmware_app.analysis.glaucoma import GLAUCOMA_PX, appearance
from firmware_app.analysis.optic_disc import OpticDisc
from firmware_app.evaluation.labels import Case
from firmware_app.inference.encoding import Network
from firmware_app.statistics import auc
from models import training
from models.data import OWN, Sets, Split, each
from models.disc_crops import Crop, crop_disc, example
from models.networks import ResidualClassifier
from models.shipping import shipped_network

BATCH = 24
SHARES = {"hygd": 0.33, "odir": 0.38, "acrima": 0.22, "drishti": 0.07}
_OWN_SHARE = 0.2


def network(pretrained: bool = False) -> ResidualClassifier:
    return ResidualClassifier(2, pretrained)


@dataclass(frozen=True)
class Found:
    crop: Crop
    disc: OpticDisc


Discs = Mapping[str, Sequence[Sequence[Found]]]
"""By set: the healthy, then the glaucomatous."""


def _found(locate: Network, outline: Network, case: Case) -> Found | None:
    crop = crop_disc(case, locate)
    if crop is None or (seen := crop.outline(outline)) is None:
        return None
    crop.centre, crop.diameter = seen.centre_px, seen.diameter_px
    return Found(crop, seen)


def find_discs(sets: Sets, names: Sequence[str], split: Split) -> Discs:
    find = partial(_found, shipped_network("survey"), shipped_network("disc"))

    def discs(name: str, label: int) -> list[Found]:
        every = 3 if name == "odir" and not label else 1
        return list(filter(None, each(find, sets.having(name, split, "glaucoma", label)[::every])))

    return {name: [discs(name, label) for label in (0, 1)] for name in names}


def learn(
    name: str, net: torch.nn.Module, discs: Discs, held_out: Discs, minutes: float, rng: Generator
) -> None:
    shares = np.array([SHARES.get(own, _OWN_SHARE) for own in discs])

    def loss() -> torch.Tensor:
        labels = [number % 2 for number in range(BATCH)]
        names = rng.choice(list(discs), BATCH, p=shares / shares.sum())
        pools = [discs[own][label] for own, label in zip(names, labels, strict=True)]
        chosen = [pool[int(rng.integers(len(pool)))] for pool in pools]
        pictures = each(
            lambda pair: example(pair[0].crop, pair[1], 0.07, 15, size=GLAUCOMA_PX)[0],
            zip(chosen, rng.spawn(BATCH), strict=True),
        )
        logits, cups = training.forward(net, pictures).flatten(1).unbind(1)
        target = torch.tensor(labels) * 0.94 + 0.03
        ratios = torch.tensor([8 * (found.disc.vcdr - 0.6) for found in chosen])
        entropy = functional.binary_cross_entropy_with_logits(logits, target)
        return entropy + 0.3 * functional.smooth_l1_loss(cups, ratios)

    def validate() -> float:
        predict, areas = partial(training.predict, net), {}
        for own, groups in held_out.items():
            rows = [(y, appearance(f.disc, predict)) for y in (0, 1) for f in groups[y]]
            areas[own] = round(auc(*np.array(rows).T), 3)
        print("  AUC", areas)
        return sum(areas.values()) / max(len(areas), 1)

    training.train(name, net, loss, validate, minutes, rate=4e-4)


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    net = network(pretrained=not resume)
    if resume:
        training.load("glaucoma", net)
    found = find_discs(sets, [*SHARES, *[OWN] * bool(sets.own())], "train")
    discs = {name: groups for name, groups in found.items() if all(groups)}
    learn("glaucoma", net, discs, find_discs(sets, ["hygd", "odir"], "val"), minutes, rng)
