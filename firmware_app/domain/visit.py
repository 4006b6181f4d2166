"""What is known at a visit, apart from what the photographs show."""

import re
from dataclasses import dataclass, field
from enum import Enum

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye


class Symptom(str, Enum):
    """Each needs an eye doctor today, whatever the photographs show."""

    SUDDEN_VISION_LOSS = "sudden-vision-loss"
    PAINFUL_RED_EYE = "painful-red-eye"
    FLASHES_OR_CURTAIN = "flashes-or-curtain"


class NoPhotograph(str, Enum):
    ABSENT = "absent"
    BLIND = "blind"
    """Already assessed as permanently blind."""
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class EyeHistory:
    no_photograph: NoPhotograph | None = None
    pressure_mmhg: float | None = None
    acuity: float | None = None
    """Through a pinhole, as a decimal: 6/12 is 0.5."""

    def __post_init__(self) -> None:
        if self.pressure_mmhg is not None and not 0 < self.pressure_mmhg <= 100:
            raise InputError("An eye pressure must be above 0 and at most 100 mmHg.")
        if self.acuity is not None and not 0 <= self.acuity <= 2:
            raise InputError("Write an acuity as a fraction, such as 6/18 or 20/60.")


@dataclass(frozen=True)
class History:
    right: EyeHistory = field(default_factory=EyeHistory)
    left: EyeHistory = field(default_factory=EyeHistory)
    symptoms: tuple[Symptom, ...] = ()
    earlier_laser: bool = False
    referral_attended: bool = False
    """The person has been to the clinic that their last visit sent them to."""

    def of(self, eye: Eye) -> EyeHistory:
        return self.right if eye is Eye.RIGHT else self.left


@dataclass(frozen=True)
class Consent:
    remote_grading: bool = True
    research: bool = False


def snellen(text: str) -> float:
    """A typed acuity such as 6/18 or 20/60, as a decimal. Counting fingers and worse are 0."""
    if text.strip().upper() in ("CF", "HM", "PL", "LP", "NPL", "NLP"):
        return 0.0
    fraction = re.fullmatch(r"\s*([1-6]|10|20)\s*/\s*([1-9]\d{0,3}(?:[.,]\d+)?)\s*", text)
    if fraction is None:
        raise InputError(f"'{text}' is not an acuity. Write a fraction, such as 6/18 or 20/60.")
    return int(fraction[1]) / float(fraction[2].replace(",", "."))
