"""Fit the published microaneurysm detector: boosting on candidates, naive Bayes on the count."""

import msgspec
import numpy as np
from numpy.random import Generator

from firmware_app.analysis.microaneurysms import Candidates, find_candidates
from firmware_app.analysis.pipeline import measure
from firmware_app.evaluation.labels import Case
from firmware_app.inference.boosting import boosted
from firmware_app.inference.bundle import load_networks
from firmware_app.inference.fitted import MicroaneurysmModels, NaiveBayes
from firmware_app.photo.pixels import Array
from firmware_app.photo.reader import read_photo
from firmware_app.statistics import auc
from models.data import Sets, Split, each
from models.shipping import ship

DEPTH = 4
FALSE_KEPT = 0.25  # false candidates outnumber true ones a hundredfold
_CUTS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)


def _are_true(candidates: Candidates, marked: Array) -> Array:
    overlap = np.bincount(candidates.regions[marked > 100], minlength=len(candidates.features) + 1)
    return overlap[1:] > 0


def fit(sets: Sets, rng: Generator) -> None:
    networks = load_networks()

    def candidates_of(case: Case) -> tuple[Array, Array]:
        """Features, and which are true; or for a set without masks, whether the eye has DR."""
        photo = read_photo(case.photo)
        lesions = measure(photo, networks).lesions
        if lesions is None:
            return np.empty((0, 5)), np.empty(0, bool)
        candidates = find_candidates(lesions.view, lesions.searched)
        if "microaneurysm" not in case.masks:
            return candidates.features, np.array([case.values["dr_grade"] > 0])
        marked = case.mask("microaneurysm", photo.rgb.shape).view(np.uint8) * 255
        return candidates.features, _are_true(candidates, lesions.view.window.cut(marked))

    marked_eyes = each(candidates_of, sets.cases("idrid-lesions", "train"))
    features, truth = (np.concatenate(column) for column in zip(*marked_eyes, strict=True))
    print(f"{truth.sum()} true candidates of {len(truth)}")
    kept = truth | (rng.random(len(truth)) < FALSE_KEPT)
    trees = boosted(features[kept], truth[kept], max_depth=DEPTH, min_samples_leaf=20)

    def log_counts(split: Split) -> tuple[Array, Array]:
        """Eyes x cuts, and which eyes have DR."""
        eyes = [
            eye for eye in each(candidates_of, sets.cases("idrid-grades", split)) if len(eye[1])
        ]
        counts = [(trees.probability(rows)[:, None] > _CUTS).sum(axis=0) for rows, _ in eyes]
        return np.log1p(counts), np.concatenate([any_dr for _, any_dr in eyes])

    counts, any_dr = log_counts("train")
    cut = int(np.argmax([auc(any_dr, column) for column in counts.T]))
    bayes = NaiveBayes.of(counts[:, cut], any_dr)
    counts, any_dr = log_counts("val")
    print(f"Kept above {_CUTS[cut]}; any DR on val: AUC {auc(any_dr, counts[:, cut]):.3f}")
    ship(
        {"microaneurysms.json": msgspec.json.encode(MicroaneurysmModels(trees, _CUTS[cut], bayes))}
    )
