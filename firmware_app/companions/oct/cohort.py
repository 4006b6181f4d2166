"""A table of labelled B-scans, measured eye by eye."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmware_app.companions.oct.features import Measured, measure
from firmware_app.companions.oct.layers import read_boundaries, segment
from firmware_app.companions.oct.reference import summary_of
from firmware_app.companions.oct.scans import Scale, read_scan
from firmware_app.domain.errors import InputError, PhotoError
from firmware_app.domain.labels import lookup_key
from firmware_app.photo.pixels import Array
from firmware_app.sheets import Columns, Row, read_columns, squeezed
from firmware_app.sheets.columns import EYE, PATIENT

HEALTHY, DIABETES, DR = "healthy", "diabetes", "dr"
MOST_SCANS = 5000
_GROUPS = {
    **dict.fromkeys(("healthy", "control", "normal"), HEALTHY),
    **dict.fromkeys(("diabetes", "diabetic", "dm", "diabeteswithoutdr"), DIABETES),
    **dict.fromkeys(("dr", "mdr", "milddr", "npdr"), DR),
}
_COLUMNS = Columns(
    {
        "file": "(file|scan|image|bscan)(name)?",
        "patient": PATIENT,
        "eye": EYE,
        "group": "group|class|diagnosis",
        "dr": "dr|retinopathy",
        "diabetes": "diabetes|diabetic|dm",
        "boundaries": "boundaries",
    },
    ["file"],
)


@dataclass(frozen=True)
class Cohort:
    """A row an eye."""

    features: Array
    groups: Array
    people: Array
    brightness: Array
    microns: float
    refused: list[str]


def read_cohort(
    path: Path, scale: Scale | None, shown: Callable[[list[Row]], Iterable[Row]] = iter
) -> Cohort:
    rows = list({tuple(row.items()): row for row in read_columns(path, _COLUMNS)}.values())
    if len(rows) > MOST_SCANS:
        raise InputError(f"{path} has over {MOST_SCANS:,} scans.")
    eyes: dict[tuple[str, object], list[tuple[Measured, float]]] = {}
    groups, sizes, refused = dict[tuple[str, object], str](), [], []
    for row in shown(rows):
        with row.naming_its_line():
            file = path.parent / row.needs("file").replace("\\", "/")
            key = lookup_key(row.get("patient", row["file"])), row.eye() or row["file"]
            group = _group(row)
            if groups.setdefault(key, group) != group:
                raise InputError("This eye is in two groups.")
            if not file.is_file():
                raise InputError(f"There is no file {file}.")
            try:
                scan = read_scan(file, scale)
                traced = row.get("boundaries", "").replace("\\", "/")
                boundaries = (
                    read_boundaries(path.parent / traced, scan) if traced else segment(scan)
                )
            except PhotoError as error:
                refused.append(f"{row['file']}: {error}")
                continue
            eyes.setdefault(key, []).append((measure(scan, boundaries), float(scan.pixels.mean())))
            sizes.append(scan.scale.microns)
    if not sizes or max(sizes) > 1.05 * min(sizes):
        raise InputError(f"{path} needs usable scans, all at one scale. {' '.join(refused[:1])}")
    return Cohort(
        np.array([summary_of([measured for measured, _ in own]) for own in eyes.values()]),
        np.array([groups[key] for key in eyes]),
        np.array([person for person, _ in eyes]),
        np.array([np.mean([level for _, level in own]) for own in eyes.values()]),
        sizes[0],
        refused,
    )


def _group(row: Row) -> str:
    if "group" not in row:
        if "dr" not in row:
            raise InputError("It needs a 'group' (healthy, diabetes or DR), or a 'dr' (yes or no).")
        return DR if row.flag("dr") else DIABETES if row.flag("diabetes") else HEALTHY
    if (group := _GROUPS.get(squeezed(row["group"]))) is None:
        raise InputError(f"'{row['group']}' is not a group. Write healthy, diabetes or DR.")
    return group
