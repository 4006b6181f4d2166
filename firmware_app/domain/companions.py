"""Results of the tests that go beside the photographs' scores."""

from dataclasses import dataclass, field
from enum import Enum

from firmware_app.domain.decisions import Outcome
from firmware_app.domain.findings import Eye


class Method(str, Enum):
    DIAGNOSIS = "diagnosis"
    TEARS = "tears"
    OCT = "oct"
    PERIMETRY = "perimetry"


@dataclass(frozen=True)
class Companion:
    """It may raise a referral, and never cancels one."""

    method: Method
    eye: Eye | None
    summary: str
    suggests: Outcome | None = None
    """`refer` or `urgent`. A stored result keeps it only if its method was switched on."""
    values: dict[str, float | str] = field(default_factory=dict)
    today: bool = False
    """It cannot wait."""
    days_late: int = 0
    """From the visit to the result. Its deadline counts from then."""

    def __str__(self) -> str:
        name = "OCT" if self.method is Method.OCT else self.method.value.capitalize()
        return f"{name}{f', {self.eye.value} eye' if self.eye else ''}: {self.summary}"


class Formulation(str, Enum):
    NORMALISED_SUMS = "normalised-sums"
    NOISY_MAX = "noisy-max"
    BAYES = "bayes"


class Selection(str, Enum):
    ANNOTATED = "annotated"
    """Only what is present."""
    LINKED = "linked"
    """Only what the table links to the diagnosis."""
    ALL = "all"


class Layout(str, Enum):
    ROWS = "rows"
    COLUMNS = "columns"


class Inputs(str, Enum):
    THICKNESS = "thickness"
    REFLECTANCE = "reflectance"
    BOTH = "both"

    @property
    def columns(self) -> list[int]:
        return {"thickness": [0], "reflectance": [1], "both": [0, 1]}[self.value]
