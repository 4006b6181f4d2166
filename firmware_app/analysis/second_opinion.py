"""A second opinion from the whole photograph: the DR grade, and disease of other kinds."""

from enum import IntEnum

import cv2

from firmware_app.domain.findings import OtherFinding
from firmware_app.inference.encoding import Network
from firmware_app.inference.fitted import Linear
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import resized

GRADER_PX = 512


class Opinion(IntEnum):
    """The grader network's outputs."""

    ANY_DR = 0
    REFERABLE = 1
    SEVERE = 2
    PROLIFERATIVE = 3
    OTHER_FINDING = 4


def second_opinion(contrast: Rgb, network: Network) -> Array:
    """A logit for each `Opinion`, averaged over the picture and the picture upside down."""
    picture = resized(contrast, GRADER_PX)
    logits: Array = (network(picture) + network(cv2.flip(picture, -1))).ravel() / 2
    return logits


def score_other_finding(opinion: Array, model: Linear) -> OtherFinding:
    return OtherFinding(round(model.probability(opinion[[Opinion.OTHER_FINDING]]), 4))
