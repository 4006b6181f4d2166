"""What one photograph showed. Coordinates are pixels of the upright file."""

from dataclasses import dataclass
from enum import Enum

from firmware_app.domain.errors import InputError

PLAIN_DISEASE = 0.95
"""A score this high counts even from a photograph too poor to show that an eye is healthy."""


class Eye(str, Enum):
    RIGHT = "right"
    LEFT = "left"

    @property
    def other(self) -> "Eye":
        return Eye.LEFT if self is Eye.RIGHT else Eye.RIGHT

    @classmethod
    def parse(cls, text: str) -> "Eye":
        """Read a side as clinics spell it."""
        spelling = text.strip().lower()
        if spelling in ("right", "r", "re", "od"):
            return cls.RIGHT
        if spelling in ("left", "l", "le", "os", "oi"):
            return cls.LEFT
        raise InputError(f"'{text}' is not an eye; write right or left.")


class Lesion(str, Enum):
    """In the order of the lesion network's outputs."""

    MICROANEURYSM = "microaneurysm"
    HAEMORRHAGE = "haemorrhage"
    EXUDATE = "exudate"
    COTTON_WOOL = "cotton_wool"


@dataclass(frozen=True)
class Quality:
    dr_gradable: bool
    disc_gradable: bool
    advice: tuple[str, ...]
    disc_clarity: float
    """From 0 to 1; picks an eye's best photograph of the disc."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float


@dataclass(frozen=True)
class Disc:
    x: float
    y: float
    outline: tuple[tuple[float, float], ...]
    cup_outline: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Laguna:
    """Haemoglobin of the disc's tissue, in percent of its vessels'."""

    total_hb: float
    sector_hb: tuple[float, ...]
    """Three rings from the centre out, each of eight wedges from temporal through superior."""
    slope: float
    """Hb gained from the centre to the edge."""
    superior_rim_ratio: float
    inferior_rim_ratio: float
    cup_fraction: float
    vcdr: float
    index: float
    """0 at 95% specificity; negative is worse."""


@dataclass(frozen=True)
class Glaucoma:
    score: float
    vcdr: float


@dataclass(frozen=True)
class Lesions:
    microaneurysms: int
    haemorrhages: int
    cotton_wool_spots: int
    exudate_fraction: float


@dataclass(frozen=True)
class Retinopathy:
    score: float
    """Probability of referable DR."""
    severe_score: float
    """Probability of severe or proliferative DR."""
    grade: int
    maculopathy: bool


@dataclass(frozen=True)
class OtherFinding:
    score: float
    """Probability of a plainly abnormal retina, from neither DR nor glaucoma."""


@dataclass(frozen=True)
class Published:
    """The published microaneurysm and exudate methods, on their own."""

    microaneurysms: int
    any_dr_score: float
    exudate_fraction: float


@dataclass(frozen=True)
class Findings:
    """A block that could not be measured is None."""

    eye: Eye | None
    quality: Quality
    disc: Disc | None = None
    fovea: Point | None = None
    laguna: Laguna | None = None
    glaucoma: Glaucoma | None = None
    lesions: Lesions | None = None
    dr: Retinopathy | None = None
    other_finding: OtherFinding | None = None
    published: Published | None = None
