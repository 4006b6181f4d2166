"""Small fitted models, shipped as plain numbers so that no pickle has to load on the device."""

from dataclasses import dataclass

import numpy as np

from firmware_app.inference.encoding import sigmoid
from firmware_app.photo.pixels import Array


@dataclass(frozen=True)
class Linear:
    weights: tuple[float, ...]
    bias: float

    def __call__(self, features: Array) -> float:
        return float(features @ self.weights + self.bias)

    def probability(self, features: Array) -> float:
        return float(sigmoid(np.asarray(self(features))))


@dataclass(frozen=True)
class Tree:
    """Arrays by node. A leaf is its own left and right child."""

    feature: tuple[int, ...]
    threshold: tuple[float, ...]
    left: tuple[int, ...]
    right: tuple[int, ...]
    value: tuple[float, ...]


@dataclass(frozen=True)
class BoostedTrees:
    trees: tuple[Tree, ...]
    depth: int
    bias: float

    def probability(self, features: Array) -> Array:
        """One for each row of `features`."""
        rows = np.arange(len(features))
        logits = np.full(len(features), self.bias)
        for tree in self.trees:
            node = np.zeros(len(features), int)
            for _ in range(self.depth):
                low = features[rows, np.take(tree.feature, node)] <= np.take(tree.threshold, node)
                node = np.where(low, np.take(tree.left, node), np.take(tree.right, node))
            logits += np.take(tree.value, node)
        return sigmoid(logits)


@dataclass(frozen=True)
class NaiveBayes:
    """Gaussian, on one feature, with equal priors. Pairs are (negative, positive)."""

    means: tuple[float, float]
    deviations: tuple[float, float]

    @classmethod
    def of(cls, values: Array, truth: Array) -> "NaiveBayes":
        well, ill = values[~truth], values[truth]
        first, second = (max(float(own.std()), 0.1) for own in (well, ill))  # all may count 0
        return cls((float(well.mean()), float(ill.mean())), (first, second))

    def probability(self, value: float) -> float:
        # Below the negatives' mean, the wider class's tail would turn the answer round.
        distances = (max(value, self.means[0]) - np.array(self.means)) / self.deviations
        negative, positive = -0.5 * distances**2 - np.log(self.deviations)
        return float(sigmoid(positive - negative))


@dataclass(frozen=True)
class MicroaneurysmModels:
    candidates: BoostedTrees
    keep_above: float
    any_dr: NaiveBayes


@dataclass(frozen=True)
class Scores:
    """Everything fitted on top of the networks' measurements."""

    at_least_grade: tuple[Linear, Linear, Linear, Linear]
    """The odds of grade 1 or more, of referable DR, of grade 3 or more, and of grade 4."""
    maculopathy: Linear
    other_finding: Linear
    glaucoma: Linear
    haemoglobin_index: Linear
    exudate_hue_degrees: tuple[float, float]
    """The interval of experts' exudates, relative to the background's hue."""
