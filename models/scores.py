"""Fit the scores on what the int8 networks measure, through the device's own code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np
from numpy.random import Generator

from firmware_app.analysis.exudates import relative_hue
from firmware_app.analysis.glaucoma import glaucoma_features
from firmware_app.analysis.pipeline import measure
from firmware_app.analysis.retinopathy import Burden, lesion_burden
from firmware_app.evaluation.labels import Case
from firmware_app.inference.bundle import Networks, load_networks
from firmware_app.inference.fitted import Linear, Scores
from firmware_app.photo.pixels import Array
from firmware_app.photo.reader import read_photo
from models.data import Sets, each, view_with_masks
from models.logistic import fit_logistic
from models.shipping import ship

ODIR_WEIGHT = 0.15  # its grades come from keywords, and 512 px hides most microaneurysms
INDEX_SPECIFICITY = 0.95
_HUE_PERCENTILES = (1, 99)


@dataclass(frozen=True)
class Eye:
    """A gradable photograph's features."""

    case: Case
    burden: Burden | None
    glaucoma: Array | None
    haemoglobin: Array | None


def measured_eye(networks: Networks, case: Case) -> Eye:
    m = measure(read_photo(case.photo), networks)
    return Eye(
        case,
        lesion_burden(m.lesions, m.seen) if m.lesions and m.quality.dr_gradable else None,
        glaucoma_features(m.disc, networks.glaucoma)
        if m.disc and m.quality.disc_gradable
        else None,
        m.haemoglobin.features if m.haemoglobin else None,
    )


def _grade_model(idrid: Sequence[Eye], odir: Sequence[Eye], grade: int) -> Linear:
    rows = [
        (eye.burden.overall, eye.case.referable_dr if grade == 2 else given >= grade, weight)
        for eyes, weight in ((idrid, 1.0), (odir, ODIR_WEIGHT))
        for eye in eyes
        if eye.burden and (given := eye.case.values.get("dr_grade")) is not None
        # ODIR's grade 0 includes other diseases, which are no false alarms.
        if given or eye.case.values.get("normal", 1)
    ]
    features, truth, weights = (np.array(column) for column in zip(*rows, strict=True))
    return fit_logistic(features, truth, weights, penalty=2.0)


def _maculopathy_model(idrid: Sequence[Eye], odir: Sequence[Eye]) -> Linear:
    rows = [(e.burden.macular, e.case.values["oedema_risk"] == 2) for e in idrid if e.burden]
    rows += [(e.burden.macular, False) for e in odir if e.burden and e.case.values["normal"]]
    features, truth = (np.array(column) for column in zip(*rows, strict=True))
    return fit_logistic(features, truth, np.ones(len(truth)), penalty=0.5)


def _disc_rows(eyes: Sequence[Eye], features: Callable[[Eye], Array | None]) -> tuple[Array, Array]:
    rows = [(row, e.case.values["glaucoma"]) for e in eyes if (row := features(e)) is not None]
    return np.array([row for row, _ in rows]), np.array([truth for _, truth in rows])


def _haemoglobin_index(train: Sequence[Sequence[Eye]], val: Sequence[Eye]) -> Linear:
    """In deviations of healthy eyes, 0 at 95% specificity, with negative worse."""
    groups = [_disc_rows(eyes, lambda eye: eye.haemoglobin) for eyes in train]
    features, truth = (np.concatenate(column) for column in zip(*groups, strict=True))
    # Each set's two classes weigh the same, so that the camera's colour tells nothing.
    weights = np.concatenate(
        [np.sqrt(len(y)) / np.where(y, y.sum(), (1 - y).sum()) for _, y in groups]
    )
    risk = fit_logistic(features, truth, weights / weights.mean(), penalty=10.0, rising=False)
    features, truth = _disc_rows(val, lambda eye: eye.haemoglobin)
    healthy = np.array([risk(row) for row in features[truth == 0]])
    zero, unit = float(np.quantile(healthy, INDEX_SPECIFICITY)), float(healthy.std())
    return Linear(
        tuple(round(-w / unit, 5) for w in risk.weights), round((zero - risk.bias) / unit, 5)
    )


def _exudate_hues(case: Case) -> Array:
    view, (marked,) = view_with_masks(case, ["exudate"])
    hues: Array = relative_hue(view)[marked > 127]
    return hues


def fit(sets: Sets, _rng: Generator) -> None:
    eyes = partial(each, partial(measured_eye, load_networks()))
    idrid = eyes(sets.cases("idrid-grades", "train"))
    odir_cases = enumerate(sets.cases("odir", "train"))
    odir = eyes([case for n, case in odir_cases if n % 4 == 0 or case.values["glaucoma"]])
    others = [eyes(sets.cases(name, "train")) for name in ("hygd", "drishti")]
    # The glaucoma network knows its training discs too well for them to calibrate it.
    val = eyes([case for name in ("hygd", "odir", "drishti") for case in sets.cases(name, "val")])
    discs, glaucoma = _disc_rows(val, lambda eye: eye.glaucoma)
    hues = np.concatenate(each(_exudate_hues, sets.cases("idrid-lesions", "train")))
    low, high = np.percentile(hues, _HUE_PERCENTILES).round(1).tolist()
    mild, referable, severe, proliferative = (_grade_model(idrid, odir, g) for g in (1, 2, 3, 4))
    scores = Scores(
        at_least_grade=(mild, referable, severe, proliferative),
        maculopathy=_maculopathy_model(idrid, odir),
        glaucoma=fit_logistic(discs, glaucoma, np.ones(len(glaucoma)), penalty=1.0),
        haemoglobin_index=_haemoglobin_index([odir, *others], val),
        exudate_hue_degrees=(low, high),
    )
    ship({"scores.json": msgspec.json.format(msgspec.json.encode(scores)) + b"\n"})
