"""Three ways to turn evidence into a score for each diagnosis."""

from functools import cache
from itertools import combinations

import numpy as np

from firmware_app.domain.companions import Formulation, Selection
from firmware_app.photo.pixels import Array
from firmware_app.reasoning.beliefs import ABSENT, DIAGNOSES, Beliefs, Evidence, Manifestation

_MOST_AT_ONCE = 3
_EXCLUSIVE = ({"BDR", "PDR"}, {"BRAO", "CRAO"}, {"BRVO", "CRVO", "Hemi-CRVO"})


def normalised(manifestation: Manifestation, state: str) -> Array:
    beliefs = manifestation.of(state)
    spread = np.ptp(beliefs)
    scaled: Array = (beliefs - beliefs.min()) / spread if spread > 1e-9 else np.zeros_like(beliefs)
    return scaled


def scores(beliefs: Beliefs, evidence: Evidence, way: Formulation, selection: Selection) -> Array:
    """In the order of DIAGNOSES."""
    facts = [
        (beliefs.manifestations[name], state)
        for name, state in evidence.items()
        if selection is not Selection.ANNOTATED or state != ABSENT
    ]
    every = selection is not Selection.LINKED
    if way is Formulation.NORMALISED_SUMS:
        terms = [normalised(m, state) * (m.linked | every) for m, state in facts]
        return sum(terms, np.zeros(len(DIAGNOSES)))
    sets = _allowed_sets() if way is Formulation.NOISY_MAX else np.eye(len(DIAGNOSES), dtype=bool)
    weights = np.where(sets, beliefs.priors, 1).prod(axis=1)
    for m, state in facts:
        counts = (sets & m.linked).any(axis=1) | every
        # Evidence that is passed over counts as average, or fewer links would always win.
        weights = weights * np.where(
            counts, _noisy_max(m, state, sets), m.of(state) @ beliefs.priors
        )
    posterior: Array = weights @ sets / (weights.sum() or 1)
    return posterior


def _noisy_max(manifestation: Manifestation, state: str, sets: Array) -> Array:
    """P(state | each set). For a set of one, that is the belief itself."""
    cumulative = np.vstack([np.zeros(len(DIAGNOSES)), manifestation.beliefs.cumsum(axis=0)])
    k = manifestation.states.index(state)
    below, up_to = (np.where(sets, cumulative[row], 1).prod(axis=1) for row in (k, k + 1))
    exactly: Array = np.maximum(up_to - below, 0)
    return exactly


@cache
def _allowed_sets() -> Array:
    sets = [
        [name in chosen for name in DIAGNOSES]
        for size in range(1, _MOST_AT_ONCE + 1)
        for chosen in combinations(DIAGNOSES, size)
        if all(len(group.intersection(chosen)) < 2 for group in _EXCLUSIVE)
    ]
    return np.array(sets)


def fisher_cut(descending: Array) -> int:
    """How many of the sorted scores lie above the cut with the largest discriminant."""
    merits = [
        (descending[:n].mean() - descending[n:].mean()) ** 2
        / (descending[:n].var() + descending[n:].var() + 1e-12)
        * (descending[n - 1] > descending[n])  # never between equals
        for n in range(1, len(descending))
    ]
    return int(np.argmax(merits)) + 1 if any(merits) else 0
