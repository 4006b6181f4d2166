"""What a bundle finds in the sample, as it is and with simulated lesions painted on."""

import math
from dataclasses import replace

import cv2
import numpy as np

from firmware_app.analysis.pipeline import analyse
from firmware_app.inference.bundle import Bundle
from firmware_app.photo.reader import Photo

# Processors round differently. Scores are compared as logits, so that small ones count too.
_TOLERANCES = {
    "disc x": 0.005,
    "disc y": 0.005,
    "cup ratio": 0.03,
    "glaucoma logit": 0.4,
    "DR logit": 0.4,
    "other finding logit": 0.4,
    "exudate percent": 0.1,
}


def with_lesions(sample: Photo) -> Photo:
    """Yellow and dark red spots around the macula."""
    side = len(sample.rgb)
    tint = np.full_like(sample.rgb, 128)
    for number in range(60):
        angle, reach = 2.4 * number, 0.05 + 0.0035 * number
        place = (0.55 + reach * math.cos(angle), 0.5 + reach * math.sin(angle))
        x, y = (round(share * side) for share in place)
        colour = (150, 205, 150) if number % 2 else (105, 70, 90)
        cv2.circle(tint, (x, y), round(side * (0.003 + 0.002 * (number % 3))), colour, -1)
    return replace(sample, rgb=cv2.multiply(sample.rgb, cv2.blur(tint, (3, 3)), scale=1 / 128))


def answers(sample: Photo, bundle: Bundle) -> dict[str, float]:
    """A picture that could not be graded has none."""
    found: dict[str, float] = {}
    for name, photo in (("healthy", sample), ("diseased", with_lesions(sample))):
        f = analyse(photo, bundle).findings
        if f.disc and f.glaucoma and f.dr and f.other_finding and f.lesions:
            scores = (f.glaucoma.score, f.dr.score, f.other_finding.score)
            values = (
                *(px / photo.file_shape[0] for px in (f.disc.x, f.disc.y)),
                f.glaucoma.vcdr,
                *(math.log((score + 1e-3) / (1 - score + 1e-3)) for score in scores),
                100 * f.lesions.exudate_fraction,
            )
            pairs = zip(_TOLERANCES, values, strict=True)
            found |= {f"{name}: {what}": round(value, 4) for what, value in pairs}
    return found


def wrong_answers(sample: Photo, bundle: Bundle, known: dict[str, float]) -> list[str]:
    found = answers(sample, bundle)
    return [
        key
        for name in ("healthy", "diseased")
        for what, tolerance in _TOLERANCES.items()
        for key in [f"{name}: {what}"]
        if not abs(found.get(key, math.nan) - known.get(key, math.nan)) <= tolerance
    ]
