"""Visual fields: TCV, and the sum of normalised indices with the haemoglobin index."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Array
from firmware_app.sheets import Columns, Row, Table, read_table, rows_of

POINTS = np.array(
    [
        (x * a, y * b)
        for x, y in ((3, 9), (9, 3), (9, 15), (15, 9))
        for a in (1, -1)
        for b in (1, -1)
    ]
)
"""In degrees: on the 24-2 grid, mirrored about both axes, and clear of the blind spot."""
FEWEST_EYES = 20
_NEAR_DEGREES = 3.2
_SPECIFICITY_Z = 1.645
_LISTED = Columns(
    {
        "x": "x(deg|degrees)?",
        "y": "y(deg|degrees)?",
        "threshold": "(threshold|sensitivity)(db)?|db",
    },
    ["x", "y", "threshold"],
)
_DEGREES = re.compile("[+\u2212-]?\\d+([.,]\\d+)?\u00b0?")


@dataclass(frozen=True)
class Field:
    mean_defect: float
    """In dB, with positive worse."""
    tcv: float
    hb_index: float | None = None

    def __post_init__(self) -> None:
        if not -10 <= self.mean_defect <= 40:
            raise InputError(
                "A mean defect lies from -10 to 40 dB, with positive worse. "
                "Give a Humphrey's as the mean deviation."
            )

    @property
    def worse_upwards(self) -> list[float]:
        return [self.mean_defect, self.tcv, *([] if self.hb_index is None else [-self.hb_index])]


@dataclass(frozen=True)
class Scale:
    """Of the indices in healthy eyes, and the sum that 95% of those stay under."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]
    limit: float

    @classmethod
    def of(cls, rows: Array) -> "Scale":
        means, deviations = rows.mean(axis=0), rows.std(axis=0, ddof=1)
        if deviations.min() < 1e-9:
            raise InputError("One of the indices is the same in every eye.")
        limit = _SPECIFICITY_Z * ((rows - means) / deviations).sum(axis=1).std(ddof=1)
        return cls(tuple(means.tolist()), tuple(deviations.tolist()), float(limit))

    def total(self, indices: Sequence[float]) -> float:
        return float((np.subtract(indices, self.means) / self.deviations).sum())


@dataclass(frozen=True)
class Reference:
    field_alone: Scale
    with_haemoglobin: Scale | None


def fit_reference(healthy: Sequence[Field]) -> Reference:
    if len(healthy) < FEWEST_EYES:
        raise InputError(f"A reference needs {FEWEST_EYES} healthy eyes, not {len(healthy)}.")
    rows = [field.worse_upwards for field in healthy]
    whole = [row for row in rows if len(row) == 3]
    with_hb = Scale.of(np.array(whole)) if len(whole) >= FEWEST_EYES else None
    return Reference(Scale.of(np.array([row[:2] for row in rows])), with_hb)


def judge(field: Field, reference: Reference | None, eye: Eye | None) -> Companion:
    values: dict[str, float | str] = {
        k: round(v, 2) for k, v in vars(field).items() if v is not None
    }
    summary = f"mean defect {field.mean_defect:.1f} dB, TCV {field.tcv:.1f}%"
    if reference is None:
        return Companion(
            Method.PERIMETRY, eye, f"{summary}; no reference to judge by", None, values
        )
    scale = reference.with_haemoglobin if field.hb_index is not None else None
    scale, which = (scale, "with") if scale else (reference.field_alone, "without")
    total = scale.total(field.worse_upwards[: len(scale.means)])
    abnormal = total > scale.limit
    summary += (
        f"; sum {which} Hb {total:+.1f}, {'over' if abnormal else 'within'} {scale.limit:.1f}"
    )
    values |= {"sum": round(total, 2), "limit": round(scale.limit, 2)}
    return Companion(Method.PERIMETRY, eye, summary, Outcome.REFER if abnormal else None, values)


def tcv(grid: Array) -> float:
    """In percent, from rows of x, y and threshold. Each of POINTS takes the nearest tested."""
    away = np.linalg.norm(POINTS[:, None] - grid[:, :2], axis=2)
    if (missed := away.min(axis=1) > _NEAR_DEGREES).any():
        x, y = POINTS[missed][0]
        raise InputError(f"The grid has no threshold within 3 degrees of ({x}, {y}).")
    thresholds = grid[away.argmin(axis=1), 2]
    return float(100 * thresholds.std(ddof=1) / thresholds.mean()) if thresholds.any() else 0.0


def read_grid(path: Path) -> Array:
    """A list of x, y and threshold; or a chart, with x along the top and y down the side."""
    table = read_table(path, lambda cells: 100 * _LISTED.known(cells) or _is_axis(cells))
    if table is None:
        raise InputError(f"{path} needs columns x, y and threshold, or degrees along the top.")
    points = list(_listed(path, table) if _LISTED.known(table.header) else _charted(path, table))
    if not points or len({point[:2] for point in points}) < len(set(points)):
        raise InputError(f"{path} must give each point one threshold: one eye, tested once.")
    return np.array(points)


def _is_axis(cells: list[str]) -> int:
    degrees = [cell for cell in cells[1:] if cell]
    is_labelled = len(degrees) >= 6 and all(map(_DEGREES.fullmatch, degrees))
    return int(is_labelled and not _DEGREES.fullmatch(cells[0]))


def _listed(path: Path, table: Table) -> list[tuple[float, ...]]:
    points: list[tuple[float, ...]] = []
    for row in rows_of(path, table, [_LISTED.meaning(title) for title in table.header]):
        with row.naming_its_line():
            if "threshold" in row:
                points.append(
                    (_degrees(row, "x"), _degrees(row, "y"), _threshold(row, "threshold"))
                )
    return points


def _charted(path: Path, table: Table) -> list[tuple[float, ...]]:
    across = Row({x: x for x in table.header[1:]}, str(path), "")
    points: list[tuple[float, ...]] = []
    for row in rows_of(path, table, ["y", *table.header[1:]]):
        with row.naming_its_line():
            y = _degrees(row, "y")
            points += ((_degrees(across, x), y, _threshold(row, x)) for x in across if x in row)
    return points


def _degrees(row: Row, column: str) -> float:
    row.needs(column)
    return row.number(column) or 0.0


def _threshold(row: Row, column: str) -> float:
    value = 0.0 if row[column].startswith("<") else row.number(column) or 0.0
    if not -2 <= value <= 55:
        raise InputError(f"{value:g} is no threshold. Give sensitivities in dB, not deviations.")
    return max(value, 0.0)
