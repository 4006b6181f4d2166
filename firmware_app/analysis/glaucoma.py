"""The glaucoma score, from the disc's appearance and its cup ratio. It needs no haemoglobin."""

import cv2
import numpy as np

from firmware_app.analysis.contrast import standardised
from firmware_app.analysis.optic_disc import OpticDisc
from firmware_app.domain.findings import Glaucoma
from firmware_app.inference.encoding import Network
from firmware_app.inference.fitted import Linear
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import resized

GLAUCOMA_PX = 128


def classifier_input(disc: OpticDisc) -> Rgb:
    return resized(standardised(disc.view.rgb, disc.view.mask), GLAUCOMA_PX)


def appearance(disc: OpticDisc, network: Network) -> float:
    """The classifier's logit, averaged over the crop's four reflections."""
    picture = classifier_input(disc)
    reflections = [picture, *(cv2.flip(picture, axis) for axis in (-1, 0, 1))]
    return float(np.mean([network(reflection).flat[0] for reflection in reflections]))


def glaucoma_features(disc: OpticDisc, network: Network) -> Array:
    return np.array([appearance(disc, network), disc.vcdr])


def score_glaucoma(disc: OpticDisc, network: Network, model: Linear) -> Glaucoma:
    score = model.probability(glaucoma_features(disc, network))
    return Glaucoma(score=round(score, 4), vcdr=round(disc.vcdr, 3))
