"""The answer: which diagnoses, and which findings drove each."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from firmware_app.domain.companions import Formulation, Selection
from firmware_app.photo.pixels import Array
from firmware_app.reasoning.beliefs import ABSENT, DIAGNOSES, Beliefs, Evidence
from firmware_app.reasoning.formulations import (
    fisher_cut,
    normalised,
    scores,
)

UNFAMILIAR_BELOW = 0.9
DIFFICULT_ABOVE = 0.95
_DRIVES = 0.3


@dataclass(frozen=True)
class Differential:
    status: str
    """`diagnosed`, `normal`, `unfamiliar`, or `unseen` when too little was looked at."""
    diagnoses: list[str]
    scores: dict[str, float]
    driven_by: dict[str, list[str]]
    difficulty: float | None
    evidence: dict[str, str]

    @property
    def is_difficult(self) -> bool:
        return (self.difficulty or 0) > DIFFICULT_ABOVE


def differential(
    beliefs: Beliefs,
    evidence: Evidence,
    way: Formulation = Formulation.NORMALISED_SUMS,
    selection: Selection = Selection.ANNOTATED,
    whole_retina_seen: bool = True,
    published: bool = False,
    kept: Collection[str] = (),
) -> Differential:
    """Unless `published`, diagnoses that show a key sign shut out those that show none.

    Those in `kept` are answered wherever the cut falls.
    """
    present = {name: state for name, state in evidence.items() if state != ABSENT}
    known = {name: state for name, state in evidence.items() if name in beliefs.manifestations}
    given = scores(beliefs, known, way, selection)
    if not published and (keyed := showing_a_key_sign(beliefs, known) & (given > 0)).any():
        given = given * keyed
    names, order = list(DIAGNOSES), np.argsort(-given, kind="stable")
    # Probabilities always have a winner, so familiarity is judged on the one additive scale.
    familiar = scores(beliefs, known, Formulation.NORMALISED_SUMS, Selection.ANNOTATED).max()
    chosen = order[: fisher_cut(given[order]) if present and familiar >= UNFAMILIAR_BELOW else 0]
    drivers = {}
    for place in (p for p in order if p in chosen or names[p] in kept):
        weights = {
            f"{name}: {state}": normalised(beliefs.manifestations[name], state)[place]
            for name, state in present.items()
            if name in known
        }
        ranked = sorted(weights, key=lambda finding: -weights[finding])
        drivers[names[place]] = [finding for finding in ranked if weights[finding] >= _DRIVES]
    nothing = "normal" if whole_retina_seen and evidence else "unseen"
    return Differential(
        "diagnosed" if drivers else "unfamiliar" if present else nothing,
        list(drivers),
        {names[place]: round(float(given[place]), 3) for place in order},
        drivers,
        difficulty(beliefs, known, list(drivers)) if drivers else None,
        dict(evidence),
    )


def showing_a_key_sign(beliefs: Beliefs, evidence: Evidence) -> Array:
    shown = np.zeros(len(DIAGNOSES), bool)
    for name, state in evidence.items():
        own = beliefs.manifestations[name]
        shown |= own.key[own.states.index(state)]
    return shown


def difficulty(beliefs: Beliefs, evidence: Evidence, diagnoses: Collection[str]) -> float:
    """The distance from the ideal annotation: the share of key manifestations that are missing."""
    theirs = [name in diagnoses for name in DIAGNOSES]
    keys = [name for name, each in beliefs.manifestations.items() if each.key[:, theirs].any()]
    missing = sum(evidence.get(name, ABSENT) == ABSENT for name in keys)
    return round(missing / len(keys), 3) if keys else 0.0


def is_match(truth: Collection[str], given: Collection[str]) -> bool:
    return bool(set(truth) & set(given))


def is_perfect_match(truth: Collection[str], given: Collection[str]) -> bool:
    return set(truth) == set(given)
