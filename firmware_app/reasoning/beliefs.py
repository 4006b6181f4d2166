"""The belief table: P(state | diagnosis) for each manifestation."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmware_app.domain.errors import InputError
from firmware_app.photo.pixels import Array
from firmware_app.sheets import YES_NO, Columns, read_columns, squeezed

SHIPPED = Path(__file__).with_name("beliefs.csv")
DIAGNOSES = {
    "Emboli": "retinal emboli",
    "BRAO": "branch retinal artery occlusion",
    "CRAO": "central retinal artery occlusion",
    "BRVO": "branch retinal vein occlusion",
    "CRVO": "central retinal vein occlusion",
    "Hemi-CRVO": "hemi-central retinal vein occlusion",
    "BDR": "background diabetic retinopathy",
    "PDR": "proliferative diabetic retinopathy",
    "ASR": "arteriosclerotic retinopathy",
    "HTR": "hypertensive retinopathy",
    "Coats": "Coats' disease",
    "Macroaneurism": "retinal macroaneurysm",
    "CNV": "choroidal neovascularisation",
}
ABSENT, PRIOR, OTHERS = "absent", "prior", "others"
HEADER = ("manifestation", "state", "diagnosis", "belief", "key", "provenance")
_SPELT = {squeezed(text): short for short, name in DIAGNOSES.items() for text in (short, name)}

Evidence = Mapping[str, str]
"""Each manifestation's state. One that nobody looked for is left out, which is not `absent`."""


@dataclass(frozen=True)
class Cell:
    manifestation: str
    state: str
    diagnosis: str
    belief: float
    key: bool
    provenance: str


@dataclass(frozen=True)
class Manifestation:
    states: tuple[str, ...]
    """From absent to the most marked."""
    beliefs: Array
    """States x diagnoses."""
    key: Array
    """The same shape."""
    linked: Array
    """By diagnosis."""

    def of(self, state: str) -> Array:
        beliefs: Array = self.beliefs[self.states.index(state)]
        return beliefs


class Beliefs:
    def __init__(self, cells: Iterable[Cell]) -> None:
        self.cells = list(cells)
        groups: dict[str, list[Cell]] = {}
        for cell in self.cells:
            groups.setdefault(cell.manifestation, []).append(cell)
        given = {cell.diagnosis: cell.belief for cell in groups.pop(PRIOR, [])}
        priors = np.array([given.get(name, given.get(OTHERS, not given)) for name in DIAGNOSES])
        if not (groups and priors.any()):
            raise InputError("The belief table needs a manifestation, and a prior above 0.")
        self.priors = priors / priors.sum()
        self.manifestations = {name: _manifestation(name, own) for name, own in groups.items()}

    def named(self, text: str) -> str | None:
        return next(
            (name for name in self.manifestations if squeezed(name) == squeezed(text)), None
        )

    def state(self, name: str, text: str) -> str:
        """As people write it. Yes needs no more where there is only one way to be present."""
        states, flag = self.manifestations[name].states, YES_NO.get(text.lower(), text)
        for state in states:
            if squeezed(state) == squeezed(text):
                return state
        if flag in (0, "0") or text.lower() == "none":
            return ABSENT
        if flag in (1, "1") and len(states) == 2:
            return states[1]
        raise InputError(f"'{text}' is not a state of {name}. Write one of: {', '.join(states)}.")


def diagnosis_named(text: str) -> str:
    if (
        name := _SPELT.get(squeezed(text).replace("rysm", "rism"), _SPELT.get(squeezed(text)))
    ) is None:
        raise InputError(f"'{text}' is not a diagnosis. Write one of: {', '.join(DIAGNOSES)}.")
    return name


def _manifestation(name: str, cells: list[Cell]) -> Manifestation:
    """`others` fills the diagnoses without rows, and `absent` takes what the other states leave."""
    states = tuple(dict.fromkeys([ABSENT, *(cell.state for cell in cells)]))
    beliefs, columns = np.zeros((len(states), len(DIAGNOSES))), list(DIAGNOSES)
    linked, key = np.zeros(len(DIAGNOSES), bool), np.zeros(beliefs.shape, bool)
    for place, diagnosis in enumerate(columns):
        own = [cell for cell in cells if cell.diagnosis == diagnosis]
        linked[place] = bool(own)
        own = own or [cell for cell in cells if cell.diagnosis == OTHERS]
        if len({cell.state for cell in own}) < len(own):
            raise InputError(f"The belief table gives one state of {name} twice for {diagnosis}.")
        for cell in own:
            beliefs[states.index(cell.state), place] = cell.belief
            key[states.index(cell.state), place] = cell.key
        total = beliefs[:, place].sum()
        if total > 1.02 or (total < 0.98 and any(cell.state == ABSENT for cell in own)):
            raise InputError(f"The beliefs in {name} for {diagnosis} add up to {total:.2f}, not 1.")
    beliefs[0] = np.maximum(0, 1 - beliefs[1:].sum(axis=0))
    return Manifestation(states, beliefs, key, linked)


def read_beliefs(path: Path = SHIPPED) -> Beliefs:
    table = read_columns(path, Columns({name: name for name in HEADER}, HEADER[:4]))
    cells = []
    for row in table:
        with row.naming_its_line():
            name, diagnosis = _words(row.needs("manifestation")), row.needs("diagnosis")
            belief = row.number("belief", fraction=True)
            if belief is None or not 0 <= belief <= 1:
                raise InputError("A belief is a number from 0 to 1.")
            cells.append(
                Cell(
                    name,
                    "" if name == PRIOR else _words(row.needs("state")),
                    OTHERS if squeezed(diagnosis) == OTHERS else diagnosis_named(diagnosis),
                    belief,
                    bool(row.flag("key")),
                    row.get("provenance", "not stated"),
                )
            )
    return Beliefs(cells)


def _words(text: str) -> str:
    return re.sub(r"[\s_]+", " ", text.lower())
