"""A Bayesian radial basis function network, sampled by reversible-jump MCMC.

Its weights and noise are integrated out, so a chain walks over the bases alone: it adds one,
drops one, or draws one afresh. New bases come from their prior, which keeps the ratios simple.
"""

import math
from dataclasses import dataclass

import numpy as np

from firmware_app.domain.errors import InputError
from firmware_app.photo.pixels import Array

CHAINS = 4
CONVERGED_BELOW = 1.05
_STEPS = (800, 3200, 12_800)
_KEPT = 50  # from each chain
_USUAL_BASES, _MOST_BASES = 2.0, 10
_RIDGE = 0.25  # the noise's variance over a weight's prior variance


@dataclass(frozen=True)
class Network:
    """The posterior mean, which is itself one wide network, on standardised inputs."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]
    bases: tuple[tuple[float, ...], ...]
    """Each a centre, then a width."""
    weights: tuple[float, ...]
    """The constant's, the inputs', then the bases', in the target's own units."""
    r_hat: float
    mean_bases: float

    def __call__(self, inputs: Array) -> Array:
        bases = np.reshape(self.bases, (-1, len(self.means) + 1))
        predicted: Array = _design((inputs - self.means) / self.deviations, bases) @ self.weights
        return predicted


def fit_network(inputs: Array, target: Array, rng: np.random.Generator) -> Network:
    means, deviations = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    x, y = (inputs - means) / deviations, (target - target.mean()) / (target.std() + 1e-9)
    for steps in _STEPS:
        chains = [_chain(x, y, steps, rng, start) for start in np.linspace(0, 6, CHAINS, dtype=int)]
        evidence = np.array([[each[2] for each in chain] for chain in chains])
        sizes = np.array([[len(each[0]) for each in chain] for chain in chains])
        if (worst := max(r_hat(evidence), r_hat(sizes))) < CONVERGED_BELOW:
            break
    else:
        raise InputError(f"The network's chains did not agree (R-hat {worst:.2f}). Add more eyes.")
    kept = [each for chain in chains for each in chain[:: len(chain) // _KEPT]]
    linear = x.shape[1] + 1
    weights = np.concatenate(
        [sum(w[:linear] for _, w, _ in kept), *(w[linear:] for _, w, _ in kept)]
    )
    weights *= target.std() / len(kept)
    weights[0] += target.mean()
    return Network(
        tuple(means.tolist()),
        tuple(deviations.tolist()),
        tuple(map(tuple, np.concatenate([bases for bases, _, _ in kept]).round(4).tolist())),
        tuple(weights.tolist()),
        round(worst, 3),
        round(float(sizes.mean()), 2),
    )


def r_hat(draws: Array) -> float:
    """Gelman and Rubin's, on chains cut in half."""
    half = draws.shape[1] // 2
    halves = np.vstack([draws[:, :half], draws[:, -half:]])
    within, between = halves.var(axis=1, ddof=1).mean(), halves.mean(axis=1).var(ddof=1)
    return math.sqrt((half - 1) / half + between / max(within, 1e-12))


def _chain(
    x: Array, y: Array, steps: int, rng: np.random.Generator, start: int
) -> list[tuple[Array, Array, float]]:
    """Bases, their best weights and their log evidence, for each step after the burn-in."""
    drawn = np.column_stack(
        [
            rng.uniform(x.min(axis=0) - 0.5, x.max(axis=0) + 0.5, (steps + start, x.shape[1])),
            np.exp(rng.uniform(math.log(0.3), math.log(2), steps + start)),
        ]
    )
    state, states = _posterior(x, y, drawn[steps:]), []
    for fresh, (move, which, luck) in zip(drawn, rng.random((steps, 3)).tolist(), strict=False):
        bases, count = state[0], len(state[0])
        proposed, odds = None, 1.0
        if move < 1 / 3 and count < _MOST_BASES:
            proposed, odds = np.vstack([bases, fresh]), _USUAL_BASES / (count + 1)
        elif move >= 1 / 3 and count:
            proposed = np.delete(bases, int(which * count), axis=0)
            if move < 2 / 3:
                odds = count / _USUAL_BASES
            else:
                proposed = np.vstack([proposed, fresh])
        if proposed is not None:
            other = _posterior(x, y, proposed)
            state = (
                other if math.log(luck + 1e-300) < other[2] - state[2] + math.log(odds) else state
            )
        states.append(state)
    return states[steps // 4 :]


def _posterior(x: Array, y: Array, bases: Array) -> tuple[Array, Array, float]:
    design = _design(x, bases)
    precision, pull = design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T @ y
    weights = np.linalg.solve(precision, pull)
    occam = (design.shape[1] * math.log(_RIDGE) - np.linalg.slogdet(precision)[1]) / 2
    return bases, weights, float(occam - len(y) / 2 * math.log(y @ y - pull @ weights + 1e-3))


def _design(x: Array, bases: Array) -> Array:
    squared = ((x[:, None] - bases[:, :-1]) ** 2).sum(axis=2)
    return np.column_stack([np.ones(len(x)), x, np.exp(-squared / (2 * bases[:, -1] ** 2))])
