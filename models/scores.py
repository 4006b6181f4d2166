"""Fit every score on what the int8 networks measure, and ship them."""

import msgspec
import numpy as np
from numpy.random import Generator

from firmware_app.analysis.exudates import relative_hue
from firmware_app.evaluation.labels import Case
from firmware_app.inference.bundle import load_networks
from firmware_app.inference.fitted import Scores
from firmware_app.photo.pixels import Array
from models import disc_scores, retina_scores
from models.data import Sets, Split, each, view_with_masks
from models.shipping import ship

_HUE_PERCENTILES = (1, 99)
_SPLITS: tuple[Split, Split] = ("train", "val")


def _exudate_hues(case: Case) -> Array:
    view, (marked,) = view_with_masks(case, ["exudate"])
    hues: Array = relative_hue(view)[marked > 127]
    return hues


def fit(sets: Sets, _rng: Generator) -> None:
    networks = load_networks()
    train, val = (retina_scores.measure_retinas(sets, networks, split) for split in _SPLITS)
    discs, val_discs = (disc_scores.measure_discs(sets, networks, split) for split in _SPLITS)
    hues = np.concatenate(each(_exudate_hues, sets.cases("idrid-lesions", "train")))
    low, high = np.percentile(hues, _HUE_PERCENTILES).round(1).tolist()
    mild, referable, severe, worst = (retina_scores.grade_model(train, val, n) for n in range(4))
    scores = Scores(
        at_least_grade=(mild, referable, severe, worst),
        maculopathy=retina_scores.maculopathy_model(train, val),
        other_finding=retina_scores.other_finding_model(val),
        glaucoma=disc_scores.glaucoma_model(val_discs),
        haemoglobin_index=disc_scores.haemoglobin_index(discs, val_discs),
        exudate_hue_degrees=(low, high),
    )
    ship({"scores.json": msgspec.json.format(msgspec.json.encode(scores)) + b"\n"})
