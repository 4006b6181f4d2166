"""Fit the glaucoma score and the haemoglobin distribution index."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from firmware_app.inference.bundle import Networks
from firmware_app.inference.fitted import Linear
from firmware_app.photo.pixels import Array
from models.data import Sets, Split
from models.logistic import fit_logistic
from models.measured import Eye, measured_eyes

Eyes = Mapping[str, Sequence[Eye]]
INDEX_SPECIFICITY = 0.95


def measure_discs(sets: Sets, networks: Networks, split: Split) -> Eyes:
    eyes = {}
    for name in ("hygd", "odir", "drishti"):
        cases = sets.cases(name, split)
        if (name, split) == ("odir", "train"):
            cases = [case for n, case in enumerate(cases) if n % 6 == 0 or case.values["glaucoma"]]
        eyes[name] = measured_eyes(networks, cases, disc_only=True)
    return eyes


def _rows(eyes: Sequence[Eye], features: Callable[[Eye], Array | None]) -> tuple[Array, Array]:
    rows = [(row, e.case.values["glaucoma"]) for e in eyes if (row := features(e)) is not None]
    return np.array([row for row, _ in rows]), np.array([truth for _, truth in rows])


def _together(eyes: Eyes) -> list[Eye]:
    return [eye for own in eyes.values() for eye in own]


def glaucoma_model(val: Eyes) -> Linear:
    """The classifier knows its training discs too well for them to calibrate it."""
    features, truth = _rows(_together(val), lambda eye: eye.glaucoma)
    return fit_logistic(features, truth, np.ones(len(truth)), penalty=1.0)


def haemoglobin_index(train: Eyes, val: Eyes) -> Linear:
    """In deviations of healthy eyes, 0 at 95% specificity, with negative worse."""
    groups = [_rows(eyes, lambda eye: eye.haemoglobin) for eyes in train.values()]
    features, truth = (np.concatenate(column) for column in zip(*groups, strict=True))
    # Each set's two classes weigh the same, so that the camera's colour tells nothing.
    weights = np.concatenate(
        [np.sqrt(len(y)) / np.where(y, y.sum(), (1 - y).sum()) for _, y in groups]
    )
    risk = fit_logistic(features, truth, weights / weights.mean(), penalty=10.0, rising=False)
    features, truth = _rows(_together(val), lambda eye: eye.haemoglobin)
    healthy = np.array([risk(row) for row in features[truth == 0]])
    zero, unit = float(np.quantile(healthy, INDEX_SPECIFICITY)), float(healthy.std())
    return Linear(
        tuple(round(-w / unit, 5) for w in risk.weights), round((zero - risk.bias) / unit, 5)
    )
