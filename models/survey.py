"""Train the survey network.

IDRiD and DRISHTI give positions. On the other cameras the network learns from its own confident
answers (model-labelled), renewed as it improves.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from firmware_app.analysis.survey import SURVEY_PX, Map, Survey, survey
from firmware_app.inference.encoding import Network
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import Window
from models import training
from models.data import Sets, Split, each
from models.networks import MobileUNet
from models.survey_examples import STORED_PX, Known, example, known, not_a_retina

BATCH = 12
NOT_RETINA_SHARE = 0.09
SHARES = {
    "idrid-grades": 0.19,
    "idrid-lesions": 0.03,
    "drishti": 0.06,
    "odir": 0.31,
    "deepdrid": 0.09,
    "hygd": 0.11,
    "acrima": 0.04,
    "vessels": 0.03,
    "hard-captures": 0.14,
}
_LOSS_WEIGHTS = torch.tensor([12.0, 12.0, 0.3, 0.25, 2.0, 1.0])  # in the order of Map


def network(pretrained: bool = False) -> MobileUNet:
    return MobileUNet(len(Map), (48, 64, 96), pretrained)


def _load(sets: Sets, name: str, split: Split) -> list[Known]:
    cases = sets.cases(name, split)[:: {"odir": 3, "deepdrid": 3, "acrima": 3}.get(name, 1)]
    return each(partial(known, name=name), cases)


def _look(facts: Known, net: Network) -> Survey:
    return survey(
        replace(facts.view, window=Window(0, 0, STORED_PX, STORED_PX)).reduced(SURVEY_PX), net
    )


def _teach_itself(facts: Known, net: Network, doubt: bool) -> None:
    """With `doubt`, a photograph assumed clear may lose that label, and a cataract be unclear."""
    if facts.gradable == "nothing" or (facts.given and facts.fovea is not None):
        return
    seen = _look(facts, net)
    middle = np.full(2, STORED_PX / 2)
    clarity = seen.clarity(middle, STORED_PX / 3)
    if doubt and facts.gradable == "all" and clarity < 0.3:
        facts.gradable = None
    if doubt and facts.cataract and clarity < 0.1:
        facts.gradable = "no macula"
    agrees = facts.eye is None or seen.eye is facts.eye
    if not facts.given and seen.confidence[0] > 0.5 and agrees:
        facts.disc, facts.diameter = seen.disc, seen.disc_diameter_px
    if facts.disc is not None and seen.fovea is not None and seen.confidence[1] > 0.45 and agrees:
        facts.fovea, facts.eye = seen.fovea, seen.eye


def _merit(facts: Known, net: Network) -> list[bool]:
    """Whether each thing known of a photograph was got right."""
    seen = _look(facts, net)
    right = [
        found is not None and bool(np.hypot(*(found - truth)) < 0.25 * facts.diameter)
        for found, truth in ((seen.disc, facts.disc), (seen.fovea, facts.fovea))
        if truth is not None
    ]
    if facts.gradable in ("all", "no macula", "nothing"):
        clear = seen.clarity(np.full(2, STORED_PX / 2), facts.diameter) > 0.5
        right.append(clear == (facts.gradable == "all"))
    if facts.gradable == "all":
        right.append(seen.disc is not None and facts.eye in (None, seen.eye))
    return right


def train(sets: Sets, minutes: float, resume: bool, rng: Generator) -> None:
    groups = [_load(sets, name, "train") for name in SHARES]
    held_out = {
        name: _load(sets, name, "val")
        for name in ("idrid-grades", "odir", "hygd", "drishti", "deepdrid", "hard-captures")
    }
    net = network(pretrained=not resume)
    predict = partial(training.predict, net)
    checks = 0

    def relabel() -> None:
        for name, group in zip(SHARES, groups, strict=True):
            for facts in group:
                _teach_itself(facts, predict, doubt=resume and name in ("odir", "hygd"))
            print(f"  {name}: {sum(f.disc is not None for f in group)} of {len(group)} discs")

    def draw(rng: Generator) -> tuple[Rgb, Array, Array]:
        if rng.random() < NOT_RETINA_SHARE:
            return not_a_retina(rng)
        group = groups[rng.choice(len(groups), p=list(SHARES.values()))]
        return example(group[rng.integers(len(group))], rng)

    def loss() -> torch.Tensor:
        pictures, targets, weights = zip(*each(draw, rng.spawn(BATCH)), strict=True)
        maps, target = training.forward(net, pictures), training.as_target(targets)
        errors = torch.where(
            (torch.arange(len(Map)) == Map.DISC_SIZE)[:, None, None],
            functional.smooth_l1_loss(maps, target, reduction="none", beta=0.3),
            functional.binary_cross_entropy_with_logits(maps, target, reduction="none"),
        )
        return (errors * training.as_target(weights)).mean((0, 2, 3)) @ _LOSS_WEIGHTS

    def validate() -> float:
        nonlocal checks
        checks += 1
        if checks in ((1,) if resume else (2, 4)):
            relabel()
        merits = {
            name: round(float(np.mean([r for facts in group for r in _merit(facts, predict)])), 3)
            for name, group in held_out.items()
        }
        print("  right", merits)
        return float(np.mean(list(merits.values())))

    if resume:
        training.load("survey", net)
    training.train("survey", net, loss, validate, minutes, rate=1.5e-3)
