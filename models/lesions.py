"""Train the lesion U-Net on IDRiD's masks, with false alarms mined from healthy eyes.

Its encoder starts from the grader's, which has seen a hundred times as many eyes.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import torch
from numpy.random import Generator
from sklearn.metrics import average_precision_score

from firmware_app.analysis.contrast import local_contrast
from firmware_app.domain.findings import Lesion
from firmware_app.evaluation.labels import Case
from firmware_app.inference.encoding import Network, unpack
from firmware_app.photo.field import VIEW_PX, View
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import resized
from models import grader, simulate, training
from models.data import Sets, each, view_with_masks
from models.networks import ResidualUNet, full_size
from models.shipping import shipped_network

CROP_PX = 160
BATCH = 10
CAMERAS = 6  # simulated, for each photograph with masks
HEALTHY_SHARE = 0.34
GRAFTED_SHARE = 0.4  # of the crops of healthy eyes
MINED_PER_ROUND = 230
KINDS = [kind.value for kind in Lesion]


def network() -> ResidualUNet:
    return ResidualUNet(len(Lesion))


@dataclass
class _Eye:
    pictures: list[Rgb]
    masks: Array | None
    spots: list[Array]
    """Places to aim crops at: each kind of lesion, or in a healthy eye the false alarms."""


def _through_a_camera(view: View, rng: Generator) -> Rgb:
    size = int(rng.choice([VIEW_PX, VIEW_PX, 800, 640, 512]))
    rgb = simulate.other_camera(resized(view.rgb, size), rng)
    if rng.random() < 0.3:
        rgb = simulate.captioned(rgb, rng) if size == VIEW_PX else rgb
    return local_contrast(resized(rgb, VIEW_PX), view.mask)


def _marked(case: Case, cameras: int, rng: Generator) -> _Eye:
    view, masks = view_with_masks(case, KINDS)
    pictures = [local_contrast(view.rgb, view.mask)] * max(1, cameras)
    pictures += [_through_a_camera(view, rng) for _ in range(cameras)]
    centres = [cv2.connectedComponentsWithStats((m > 100).view(np.uint8))[3][1:] for m in masks]
    return _Eye(pictures, cv2.merge(masks), centres)


def _healthy(case: Case, rng: Generator) -> _Eye:
    view, _ = view_with_masks(case)
    pictures = [local_contrast(view.rgb, view.mask)]
    if "disc_x" in case.values:  # IDRiD: the same camera as the lesions, so vary it alike
        pictures += [_through_a_camera(view, rng)]
    return _Eye(pictures, None, [np.empty((0, 2))])


def _crop(eye: _Eye, centre: Array, rng: Generator) -> tuple[Rgb, Array]:
    zoom = float(np.exp(rng.uniform(-0.2, 0.28)))
    matrix = simulate.pose(centre, CROP_PX, zoom, rng.uniform(0, 360), rng.random() < 0.5)
    rgb = simulate.warped(eye.pictures[rng.integers(len(eye.pictures))], matrix, CROP_PX, 128)
    if eye.masks is None:
        return rgb, np.zeros((CROP_PX, CROP_PX, len(KINDS)), np.uint8)
    return rgb, simulate.warped(eye.masks, matrix, CROP_PX)


def _aim(eyes: list[_Eye], kind: int, share: float, rng: Generator) -> tuple[_Eye, Array]:
    """An eye and a place in it: `share` of the time near a spot of this kind."""
    if rng.random() < share:
        weights = np.sqrt([len(eye.spots[kind]) for eye in eyes])
        if weights.any():
            eye = eyes[rng.choice(len(eyes), p=weights / weights.sum())]
            spot = eye.spots[kind][rng.integers(len(eye.spots[kind]))]
            return eye, spot + rng.uniform(-0.35, 0.35, 2) * CROP_PX
    return eyes[rng.integers(len(eyes))], rng.uniform(0.08, 0.92, 2) * VIEW_PX


def _mine(net: Network, eye: _Eye) -> None:
    alarms = (net(eye.pictures[0]).max(axis=2) > -1).view(np.uint8)
    eye.spots = [2 * cv2.connectedComponentsWithStats(alarms)[3][1:][:30]]


def _diseased_crop(marked: list[_Eye], rng: Generator) -> tuple[Rgb, Array]:
    return _crop(*_aim(marked, rng.choice(4, p=[0.3, 0.34, 0.24, 0.12]), 0.75, rng), rng)


def _grafted(host: Rgb, donor: Rgb, masks: Array, softness_px: float) -> Rgb:
    """IDRiD's lesions on another camera's retina, lest only IDRiD's grain should mean disease."""
    marked = cv2.dilate(masks.max(axis=2), np.ones((5, 5), np.uint8))
    share = cv2.blur(marked, (5, 5)).astype(np.float32) / 255
    return cv2.blendLinear(cv2.GaussianBlur(donor, (0, 0), softness_px), host, share, 1 - share)


def _example(marked: list[_Eye], healthy: list[_Eye], rng: Generator) -> tuple[Rgb, Array]:
    if rng.random() < HEALTHY_SHARE:
        picture, masks = _crop(*_aim(healthy, 0, 0.7, rng), rng)
        if rng.random() < GRAFTED_SHARE:
            donor, masks = _diseased_crop(marked, rng)
            picture = _grafted(picture, donor, masks, rng.uniform(0.4, 1.3))
    else:
        picture, masks = _diseased_crop(marked, rng)
    return simulate.other_contrast(picture, rng) if rng.random() < 0.55 else picture, masks


def _healthy_cases(sets: Sets) -> list[Case]:
    return (
        sets.having("idrid-grades", "train", "dr_grade", 0)
        + sets.having("deepdrid", "train", "dr_grade", 0)[::2]
        + sets.having("odir", "train", "normal", 1)[::7]
        + sets.having("hygd", "train", "glaucoma", 0)
        + sets.cases("drishti", "train")
        + [case for case in sets.cases("vessels", "train") if "chase" in case.photo.name]
    )


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    marked = each(
        lambda case: _marked(case, CAMERAS, rng.spawn(1)[0]), sets.cases("idrid-lesions", "train")
    )
    held_out = [_marked(case, 0, rng) for case in sets.cases("idrid-lesions", "val")]
    healthy = each(lambda case: _healthy(case, rng.spawn(1)[0]), _healthy_cases(sets))
    each(partial(_mine, shipped_network("lesions")), healthy)
    net = network()
    if resume:
        training.load("lesions", net)
    else:
        learnt = training.load("grader", grader.network()).get_submodule("encoder")
        for stage in "012":
            net.down.get_submodule(stage).load_state_dict(learnt.get_submodule(stage).state_dict())
    predict = partial(training.predict, net)

    def loss() -> torch.Tensor:
        pictures, masks = zip(
            *each(partial(_example, marked, healthy), rng.spawn(BATCH)), strict=True
        )
        logits = full_size(training.forward(net, pictures))
        return training.overlap_loss(logits, training.as_target(masks).contiguous() / 255)

    def validate() -> float:
        for index in rng.permutation(len(healthy))[:MINED_PER_ROUND]:
            _mine(predict, healthy[index])
        logits = np.stack([unpack(predict(eye.pictures[0])) for eye in held_out])
        truth = np.stack([np.asarray(eye.masks) > 127 for eye in held_out])
        areas = []
        for kind in range(len(KINDS)):
            telling = truth[..., kind] | (logits[:, kind] > -6)
            areas.append(
                average_precision_score(truth[..., kind][telling], logits[:, kind][telling])
            )
        print("  AUPR", dict(zip(KINDS, np.round(areas, 3).tolist(), strict=True)))
        return float(np.mean(areas))

    training.train("lesions", net, loss, validate, minutes, rate=5e-4 if resume else 1.2e-3)
