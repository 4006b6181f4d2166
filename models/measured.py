"""What the int8 networks measure in labelled photographs, through the device's own code."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from firmware_app.analysis.glaucoma import glaucoma_features
from firmware_app.analysis.pipeline import measure
from firmware_app.analysis.retinopathy import Burden, lesion_burden
from firmware_app.evaluation.labels import Case
from firmware_app.inference.bundle import Networks
from firmware_app.photo.pixels import Array
from firmware_app.photo.reader import read_photo
from models import simulate
from models.data import each


@dataclass(frozen=True)
class Eye:
    """The features of a photograph's gradable parts."""

    case: Case
    burden: Burden | None
    opinion: Array | None
    glaucoma: Array | None
    haemoglobin: Array | None


def measured_eyes(
    networks: Networks, cases: list[Case], disc_only: bool = False, handheld: bool = False
) -> list[Eye]:
    """With `handheld`, each photograph goes through a simulated camera first."""
    return each(partial(_eye, networks, disc_only, handheld), enumerate(cases))


def _eye(networks: Networks, disc_only: bool, handheld: bool, numbered: tuple[int, Case]) -> Eye:
    seed, case = numbered
    photo = read_photo(case.photo)
    photo = simulate.handheld(photo, np.random.default_rng(seed)) if handheld else photo
    m = measure(photo, networks, disc_only)
    lesions = m.lesions if m.quality.dr_gradable else None
    disc = m.disc if m.quality.disc_gradable else None
    return Eye(
        case,
        lesion_burden(lesions, m.seen) if lesions else None,
        m.opinion if lesions else None,
        glaucoma_features(disc, networks.glaucoma) if disc else None,
        m.haemoglobin.features if m.haemoglobin else None,
    )
