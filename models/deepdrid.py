"""Write DeepDRiD's `labels.csv` from its own `train.csv` and `val.csv`."""

import csv
from collections.abc import Iterator
from pathlib import Path

from numpy.random import Generator

from models.data import Sets

_MUDDLED_SIDES = {"56", "77", "164", "167"}
_COLUMNS = ("file", "split", "patient", "eye", "dr_grade", "gradable")


def _rows(folder: Path, split: str) -> Iterator[tuple[object, ...]]:
    with (folder / f"{split}.csv").open(newline="") as table:
        for row in csv.DictReader(table):
            if row["patient_id"] in _MUDDLED_SIDES:
                continue
            eye = "left" if row["left_eye_DR_Level"] else "right"
            # Its readers also fail sharp photographs for their framing, so those get no label.
            hopeless = int(row["Clarity"]) <= 1 or int(row["Artifact"]) == 10
            gradable = 1 if row["Overall quality"] == "1" else 0 if hopeless else ""
            grade = row[f"{eye}_eye_DR_Level"]
            yield f"{split}/{row['img_path']}", split, row["patient_id"], eye, grade, gradable


def fit(sets: Sets, _rng: Generator) -> None:
    folder = sets.folder / "deepdrid"
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows([_COLUMNS, *_rows(folder, "train"), *_rows(folder, "val")])
