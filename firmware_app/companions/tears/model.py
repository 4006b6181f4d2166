"""The three fitted models, as plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.companions.tears.samples import RATES, Sample
from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.decisions import Outcome
from firmware_app.inference.fitted import BoostedTrees, NaiveBayes
from firmware_app.photo.pixels import Array

NAMES = ("count", "proteins", "combined")
_MOST_MISSING = 0.5


def levels(samples: Sequence[Sample], proteins: Sequence[str]) -> Array:
    """Samples x proteins: NaN where missing, and minus infinity below detection."""
    return np.array([[s.proteins.get(name, np.nan) for name in proteins] for s in samples])


@dataclass(frozen=True)
class Filler:
    """A missing value takes the training median; an undetected one lies under the lowest."""

    medians: tuple[float, ...]
    floors: tuple[float, ...]

    @classmethod
    def of(cls, values: Array) -> "Filler":
        finite = np.isfinite(values)
        lowest = np.where(finite, values, np.inf).min(axis=0)
        highest = np.where(finite, values, -np.inf).max(axis=0)
        some = finite.any(axis=0)
        lowest, highest = np.where(some, lowest, 0), np.where(some, highest, 0)
        floors = lowest - (highest - lowest) / 20
        known = np.where(np.isneginf(values) | ~some, floors, values)
        return cls(tuple(np.nanmedian(known, axis=0).tolist()), tuple(floors.tolist()))

    def __call__(self, values: Array) -> Array:
        filled = np.where(np.isnan(values), self.medians, values)
        return np.where(np.isneginf(filled), self.floors, filled).astype(np.float32)


@dataclass(frozen=True)
class Models:
    proteins: tuple[str, ...]
    filler: Filler
    by_count: NaiveBayes
    by_proteins: BoostedTrees
    combined: BoostedTrees

    def scores(self, values: Array, counts: Array) -> Array:
        """Samples x NAMES, each the probability of any DR at even odds."""
        filled = self.filler(values)
        by_count = [self.by_count.probability(value) for value in np.log1p(counts)]
        both = np.column_stack([filled, counts]).astype(np.float32)
        return np.column_stack(
            [by_count, self.by_proteins.probability(filled), self.combined.probability(both)]
        )

    def judge(self, sample: Sample) -> Companion:
        values = levels([sample], self.proteins)
        if why := (
            (not sample.is_usable and f"its secretion rate is not {RATES[0]} to {RATES[1]} ul/min")
            or (np.isnan(values).mean() > _MOST_MISSING and "over half the proteins are missing")
            or (sample.count is None and "the eye has no microaneurysm count")
        ):
            return Companion(Method.TEARS, sample.eye, f"not scored: {why}")
        given = dict(
            zip(
                NAMES,
                self.scores(values, np.array([sample.count]))[0].round(3).tolist(),
                strict=True,
            )
        )
        positive = given["combined"] >= 0.5
        summary = f"{'suggests' if positive else 'does not suggest'} DR ({given['combined']:.2f})"
        return Companion(
            Method.TEARS, sample.eye, summary, Outcome.REFER if positive else None, given
        )
