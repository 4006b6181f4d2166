"""Train the whole-photograph grader.

A grade says little about where to look, so a throwaway head also learns the lesion network's map
of each diseased eye (model-labelled).
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.second_opinion import GRADER_PX, Opinion
from firmware_app.domain.findings import Lesion
from firmware_app.evaluation.labels import Case
from firmware_app.inference.encoding import Network, sigmoid, unpack
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import resized
from firmware_app.statistics import auc
from models import simulate, training
from models.data import Sets, each, view_with_masks
from models.networks import ResidualClassifier
from models.shipping import shipped_network

BATCH = 8
CROP_PX = 416
_STRIDE = 16
_HINT_PX = 128
_WEIGHTS = torch.tensor([0.6, 1.0, 0.7, 0.4, 0.6])  # in the order of Opinion


def network(pretrained: bool = False) -> ResidualClassifier:
    return ResidualClassifier(len(Opinion), pretrained)


@dataclass(frozen=True)
class _Eye:
    picture: Rgb
    targets: Array
    """For each `Opinion`; NaN where it is unknown."""
    hints: Array | None
    """Where each kind of lesion is, from 0 to 255."""


def targets_of(case: Case) -> Array:
    grade, other = case.values.get("dr_grade"), case.other_finding
    targets = np.full(len(Opinion), np.nan, np.float32)
    bleeds_otherwise = any(word in case.keywords for word in ("occlusion", "hypertensive", "wet"))
    if grade or (grade == 0 and not bleeds_otherwise):
        targets[:4] = grade >= 1, case.referable_dr, grade >= 3, grade >= 4
    if grade == 1 and case.keywords:  # what ODIR calls mild often has a haemorrhage
        targets[Opinion.REFERABLE] = 0.25
    if other is not None:
        targets[Opinion.OTHER_FINDING] = other
    elif (grade is not None and grade < 3 and not case.keywords) or case.keywords == "glaucoma":
        targets[Opinion.OTHER_FINDING] = 0
    return targets


def _eye(teacher: Network | None, case: Case) -> _Eye:
    view, _ = view_with_masks(case)
    contrast, targets = local_contrast(view.rgb, view.mask), targets_of(case)
    hints = None
    if teacher and targets[Opinion.ANY_DR] == 1:
        maps = (255 * sigmoid(unpack(teacher(contrast)) - 2)).astype(np.uint8)
        step = len(contrast) // _HINT_PX
        hints = cv2.dilate(cv2.merge(list(maps)), np.ones((step, step)))[step // 2 :: step]
        hints = hints[:, step // 2 :: step].copy()
    elif targets[Opinion.ANY_DR] == 0 and targets[Opinion.OTHER_FINDING] == 0:
        hints = np.zeros((_HINT_PX, _HINT_PX, len(Lesion)), np.uint8)
    return _Eye(resized(contrast, GRADER_PX), targets, hints)


def _example(eye: _Eye, rng: Generator) -> tuple[Rgb, Array]:
    """A picture, and its hints by cell, which are -1 where there are none."""
    centre = rng.normal((GRADER_PX - 1) / 2, 16, 2)
    zoom = float(np.exp(rng.uniform(-0.17, 0.12)))
    degrees, mirror = rng.normal(0, 20) + 180 * rng.integers(2), rng.random() < 0.5
    matrix = simulate.pose(centre, CROP_PX, zoom, degrees, mirror)
    picture = simulate.warped(eye.picture, matrix, CROP_PX, 128, cv2.INTER_CUBIC)
    if rng.random() < 0.8:
        picture = simulate.other_contrast(picture, rng, 0.5)
    cells, shrunk = CROP_PX // _STRIDE, _HINT_PX / GRADER_PX
    if eye.hints is None:
        return picture, np.full((cells, cells, len(Lesion)), -1.0)
    hints = simulate.warped(eye.hints, matrix * [1, 1, shrunk], round(CROP_PX * shrunk))
    step = len(hints) // cells
    return picture, hints.reshape(cells, step, cells, step, -1).max(axis=(1, 3)) / 255


def _pools(sets: Sets) -> list[tuple[float, list[Case]]]:
    """Groups of photographs, and how often each is drawn from."""
    idrid, odir = sets.cases("idrid-grades", "train"), sets.cases("odir", "train")

    def graded(cases: list[Case], *grades: int) -> list[Case]:
        return [case for case in cases if case.values.get("dr_grade") in grades]

    no_dr, deep, own = graded(odir, 0), sets.cases("deepdrid", "train"), sets.own()
    pools = [
        (min(0.15, len(own) / 2000), graded(own, 0, 1)),
        (min(0.15, len(own) / 2000), graded(own, 2, 3, 4)),
        (0.06, graded(idrid, 0, 1)),
        (0.10, graded(idrid, 2, 3, 4)),
        (0.12, graded(deep, 0, 1)),
        (0.12, graded(deep, 2, 3, 4)),
        (0.05, graded(odir, 1)),
        (0.15, graded(odir, 2)),
        (0.04, graded(odir, 3, 4)),
        (0.23, [case for case in no_dr if case.other_finding is False]),
        (0.07, [case for case in no_dr if case.other_finding]),
        (0.06, [case for case in no_dr if case.other_finding is None]),
    ]
    return [(share, cases) for share, cases in pools if cases]


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    teacher = shipped_network("lesions")
    shares, groups = zip(*_pools(sets), strict=True)
    pools = [each(partial(_eye, teacher), cases) for cases in groups]
    held_out = {
        name: each(partial(_eye, None), sets.cases(name, "val"))
        for name in ("idrid-grades", "odir", "deepdrid")
    }
    net = network(pretrained=not resume)
    if resume:
        training.load("grader", net)
    hinted = nn.Conv2d(net.FEATURES, len(Lesion), 1)
    nn.init.constant_(hinted.get_parameter("bias"), -4.0)

    def loss() -> torch.Tensor:
        chosen = rng.choice(len(pools), BATCH, p=np.divide(shares, sum(shares)))
        eyes = [pools[g][rng.integers(len(pools[g]))] for g in chosen]
        drawn = each(lambda pair: _example(*pair), zip(eyes, rng.spawn(BATCH), strict=True))
        pictures, hints = zip(*drawn, strict=True)
        with torch.autocast("cpu", torch.bfloat16):
            features = net.encoder(training.as_input(pictures))
            logits, maps = net.classify(features).flatten(1).float(), hinted(features).float()
        targets, wanted = (
            torch.from_numpy(np.stack([e.targets for e in eyes])),
            training.as_target(hints),
        )
        entropy = functional.binary_cross_entropy_with_logits
        graded = entropy(logits, targets.nan_to_num() * 0.98 + 0.01, ~targets.isnan() * _WEIGHTS)
        return 2 * graded + 6 * entropy(maps, wanted.clamp(0), (wanted >= 0) * (1 + 2 * wanted))

    def validate() -> float:
        areas = {}
        for name, eyes in held_out.items():
            logits = np.array([training.predict(net, eye.picture).ravel() for eye in eyes])
            truth = np.array([eye.targets for eye in eyes]).round()
            areas[name] = [
                round(auc(wanted[known], given[known]), 3)
                for wanted, given, known in zip(truth.T, logits.T, ~np.isnan(truth.T), strict=True)
            ]
        print("  AUC", areas)
        return float(np.mean([area[Opinion.REFERABLE] for area in areas.values()]))

    training.train("grader", net, loss, validate, minutes, 5e-4, helper=hinted)
