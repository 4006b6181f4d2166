"""Beliefs counted from annotated cases."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firmware_app.domain.errors import InputError
from firmware_app.reasoning.beliefs import (
    ABSENT,
    DIAGNOSES,
    Beliefs,
    Cell,
    Evidence,
    diagnosis_named,
)
from firmware_app.sheets import Columns, read_columns, squeezed

FEWEST_CASES = 10
Case = tuple[Sequence[str], Evidence]
"""Its diagnoses, and what was seen."""


def counted(beliefs: Beliefs, cases: Sequence[Case], source: str) -> Beliefs:
    """Frequencies replace beliefs wherever enough cases of a diagnosis were looked at."""
    cells: list[Cell] = []
    for name, manifestation in beliefs.manifestations.items():
        own = [cell for cell in beliefs.cells if cell.manifestation == name]
        for diagnosis, keys in zip(DIAGNOSES, manifestation.key.T.tolist(), strict=True):
            seen = Counter(e[name] for truth, e in cases if diagnosis in truth and name in e)
            if (total := seen.total()) >= FEWEST_CASES:
                own = [cell for cell in own if cell.diagnosis != diagnosis]
                smoothed = total + len(manifestation.states) / 2  # a zero would break Bayes
                own += (
                    Cell(name, state, diagnosis, round((seen[state] + 0.5) / smoothed, 3), key, "")
                    for state, key in zip(manifestation.states, keys, strict=True)
                    if state != ABSENT
                )
                note = f"counted: {total} eyes of {source}"
                own = [replace(cell, provenance=cell.provenance or note) for cell in own]
        cells += sorted(own, key=lambda cell: manifestation.states.index(cell.state))
    return Beliefs(
        [c for c in beliefs.cells if c.manifestation not in beliefs.manifestations] + cells
    )


def read_cases(path: Path, beliefs: Beliefs) -> list[Case]:
    """A row a case, and a column a manifestation. A blank was not looked for."""
    patterns = {name: re.escape(squeezed(name)) for name in beliefs.manifestations}
    table = read_columns(path, Columns(patterns | {"diagnoses": "diagnos[ei]s"}, ["diagnoses"]))
    cases: list[Case] = []
    for row in table:
        with row.naming_its_line():
            texts = filter(None, map(str.strip, re.split("[;,+/]", row.needs("diagnoses"))))
            truth = [diagnosis_named(t) for t in texts if t.lower() not in ("normal", "other")]
            cases.append((truth, {n: beliefs.state(n, row[n]) for n in patterns if n in row}))
    if not any(evidence for _, evidence in cases):
        raise InputError(f"{path} has no column named after a manifestation.")
    return cases
