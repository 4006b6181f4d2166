"""Refuse an int8 network that strays from its float original."""

from collections.abc import Sequence

import numpy as np

from firmware_app.domain.errors import ModelError
from firmware_app.inference.encoding import Network, sigmoid
from firmware_app.photo.pixels import Rgb

MAX_DRIFT = 0.1


def drift(original: Network, quantized: Network, pictures: Sequence[Rgb]) -> float:
    """One less the soft Dice between the two networks' probabilities, in the worst channel.

    Being relative, it notices a lost microaneurysm, which a mean over all pixels would not.
    """
    apart = together = np.zeros(1)
    for picture in pictures:
        first, second = sigmoid(original(picture)), sigmoid(quantized(picture))
        apart = apart + np.abs(first - second).sum(axis=(0, 1), dtype=float)
        together = together + (first + second).sum(axis=(0, 1), dtype=float)
    return float((apart / together).max())


def require_parity(
    name: str, original: Network, quantized: Network, pictures: Sequence[Rgb]
) -> float:
    measured = drift(original, quantized, pictures)
    if not measured <= MAX_DRIFT:
        raise ModelError(
            f"The int8 {name} network strays from its float model by {measured:.3f}, over the "
            f"limit of {MAX_DRIFT}. The bundle has not been changed."
        )
    return measured
