"""What is known at a visit, apart from what the photographs show."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum

from firmware_app.domain.companions import Companion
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


class Obstacle(str, Enum):
    """Why an eye was impossible to photograph."""

    SMALL_PUPIL = "small-pupil"
    CATARACT = "cataract"
    CLOUDY_CORNEA = "cloudy-cornea"
    CANNOT_KEEP_STILL = "cannot-keep-still"
    COULD_NOT_STAY = "could-not-stay"
    CAMERA_FAULT = "camera-fault"


@dataclass(frozen=True)
class Escalation:
    """The technician's own worry. It can raise a decision, and never lower one."""

    urgent: bool
    note: str
    operator: str


@dataclass(frozen=True)
class EyeHistory:
    no_photograph: NoPhotograph | None = None
    pressure_mmhg: float | None = None
    acuity: float | None = None
    """Through a pinhole, as a decimal: 6/12 is 0.5."""
    obstacle: Obstacle | None = None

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
    escalations: tuple[Escalation, ...] = ()
    companions: tuple[Companion, ...] = ()

    def of(self, eye: Eye) -> EyeHistory:
        return self.right if eye is Eye.RIGHT else self.left

    def added_to(self, earlier: "History") -> "History":
        """A second registration on one day adds to the first, and erases nothing."""
        right, left = (
            replace(
                earlier.of(eye), **{k: v for k, v in vars(self.of(eye)).items() if v is not None}
            )
            for eye in Eye
        )
        return replace(
            earlier,
            right=right,
            left=left,
            symptoms=tuple(dict.fromkeys(earlier.symptoms + self.symptoms)),
            earlier_laser=earlier.earlier_laser or self.earlier_laser,
        )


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
