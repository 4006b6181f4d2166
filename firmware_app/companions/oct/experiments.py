"""The paper's three experiments. The class that the network learns counts as positive."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from firmware_app.companions.oct.cohort import DIABETES, DR, HEALTHY, Cohort
from firmware_app.companions.oct.layers import LAYERS
from firmware_app.companions.oct.reference import BAND_DEVIATIONS, DECIDING, fit_reference
from firmware_app.domain.companions import Inputs
from firmware_app.photo.pixels import Array
from firmware_app.statistics import Figure, auc, bootstrap, proportion

_PLANS = ((1, HEALTHY, DR, 20), (2, HEALTHY, DR, 30), (2, HEALTHY, DR, 40), (3, DR, DIABETES, 20))
_FEWEST_TESTED = 5


@dataclass(frozen=True)
class Experiment:
    number: int
    trained_on: str
    against: str
    training_eyes: int
    rows: dict[str, list[Figure | None]] = field(default_factory=dict)
    """Sensitivity, specificity, PPV and AUC. Empty when there are too few eyes."""


def experiments(cohort: Cohort, inputs: Inputs, seed: int = 0) -> Iterator[Experiment]:
    """The second experiment's 20 eyes are the first's. Nobody is both trained and tested on."""
    people = np.random.default_rng(seed).permutation(np.unique(cohort.people)).tolist()
    place = {person: number for number, person in enumerate(people)}
    order = np.argsort([place[person] for person in cohort.people], kind="stable")
    for number, own, other, size in _PLANS:
        train = order[cohort.groups[order] == own][:size]
        test = np.isin(cohort.groups, (own, other)) & ~np.isin(cohort.people, cohort.people[train])
        truth = cohort.groups[test] == own
        experiment = Experiment(number, own, other, size)
        if len(train) == size and min(truth.sum(), (~truth).sum()) >= _FEWEST_TESTED:
            reference = fit_reference(cohort.features[train], cohort.microns, inputs, seed)
            deviations = np.nan_to_num(np.abs(reference.deviations(cohort.features[test])), nan=99)
            away = {name: deviations[:, LAYERS.index(name)] for name in reference.bands}
            away[" and ".join(DECIDING)] = np.minimum(*(away[name] for name in DECIDING))
            light = cohort.brightness
            away["brightness alone"] = abs(light[test] - light[train].mean()) / (
                light[train].std() + 1e-9
            )
            for name, distances in away.items():
                experiment.rows[name] = _figures(truth, distances, cohort.people[test].tolist())
        yield experiment


def _figures(truth: Array, distances: Array, people: list[str]) -> list[Figure | None]:
    inside = distances <= BAND_DEVIATIONS
    return [
        proportion("sensitivity", inside[truth].tolist()),
        proportion("specificity", (~inside[~truth]).tolist()),
        proportion("PPV", truth[inside].tolist()) if inside.any() else None,
        bootstrap(
            "AUC", lambda rows: auc(truth[rows], -distances[rows]), people, f"{len(truth)} eyes"
        ),
    ]
