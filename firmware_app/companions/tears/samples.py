"""A laboratory's table, with its samples in rows or in columns."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from firmware_app.domain.companions import Layout
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import lookup_key
from firmware_app.sheets import Columns, Row, Table, read_table, rows_of
from firmware_app.sheets.columns import EYE, PATIENT

RATES = (5, 15)  # microlitres a minute
BELOW_DETECTION = float("-inf")
_ABOUT = Columns(
    {
        "patient": PATIENT,
        "sample": "sample(id|name|no)?",
        "eye": EYE,
        "dr": "dr|retinopathy|diabeticretinopathy",
        "count": ".*microaneurysm.*|macount|mas?",
        "rate": ".*(secretion|flow).*|(tear)?rate(ulmin)?",
        "volume": ".*volume.*",
        "minutes": "(time|duration|collection)?min(ute)?s?",
        "seconds": "(time|duration|collection)?sec(ond)?s?",
        "time": "(collection|sampling)?(time|duration)",
        "proteins": "(gene|protein|analyte|marker)s?(name|id|symbol)?|accession",
        "": "age|sex|gender|.*date|name|group|batch|plate|notes?|comments?|remarks?|(s|sl|sr)?no|"
        "row|index|number|.*(grade|stage|severity|status|acuity|diagnosis)|hba1c|mw|description",
    }
)
_SUMMARY = re.compile("totals?|sum|mean|average|median|sd", re.I)
_UNDETECTED = re.compile(r"<.*|(below)?\s*(l?lo[dq]|bdl|blq|bql|n\.?d\.?)|not detected", re.I)
_WITH_SIDE = re.compile(r"(.+?)[ _-]+(od|os|oi|r|l|re|le|right|left)", re.I)


@dataclass(frozen=True)
class Sample:
    patient: str
    eye: Eye | None
    proteins: dict[str, float] = field(default_factory=dict)
    """A missing value is left out."""
    count: float | None = None
    dr: bool | None = None
    rate: float | None = None

    @property
    def key(self) -> tuple[str, Eye | None]:
        return lookup_key(self.patient), self.eye

    @property
    def is_usable(self) -> bool:
        return self.rate is None or RATES[0] <= round(self.rate, 6) <= RATES[1]

    def filled(self, count: float | None, dr: bool | None) -> "Sample":
        """Its own count and label stand."""
        count = count if self.count is None else self.count
        return replace(self, count=count, dr=dr if self.dr is None else self.dr)

    def __str__(self) -> str:
        return self.patient + (f" ({self.eye.value})" if self.eye else "")


def read_samples(path: Path, layout: Layout | None = None) -> list[Sample]:
    if (table := read_table(path, _is_header)) is None:
        raise InputError(
            f"{path} needs a 'patient' column or, with samples in columns, a 'protein' column."
        )
    down = {_meaning(cells[0]) for _, cells in table.rows} - {None, ""}
    turned = _meaning(table.header[0]) == "proteins" or bool(down)
    if layout is Layout.COLUMNS or (layout is None and turned):
        table, unit = _turned(table), "column"
    else:
        unit = "line"
    names = [lookup_key(t) if (m := _meaning(t)) is None else m and f"={m}" for t in table.header]
    if "=time" in names:
        raise InputError(f"{path}: is its time in minutes or seconds? Call it one of those.")
    for title, name in zip(table.header, names, strict=True):
        if name in ("=volume", "=rate") and re.search(r"\b[mn]l\b", title.lower()):
            raise InputError(f"{path}: give '{title}' in microlitres.")
    samples: dict[object, Sample] = {}
    for row in rows_of(path, table, names, unit):
        with row.naming_its_line():
            sample = _sample(row)
            if (
                not _SUMMARY.fullmatch(sample.patient)
                and samples.setdefault(sample.key, sample) != sample
            ):
                raise InputError(f"{sample} has two different samples. Keep one.")
    return list(samples.values())


def _meaning(title: str) -> str | None:
    meaning = _ABOUT.meaning(title)
    unit = re.search(r"[(\[]\s*(m|s)", title.lower()) if meaning == "time" else None
    return {"m": "minutes", "s": "seconds"}[unit[1]] if unit else meaning


def _is_header(cells: list[str]) -> int:
    """The widest row that names the samples or the proteins."""
    names = {"patient", "sample", "proteins"} & set(map(_meaning, cells))
    return sum(map(bool, cells)) * bool(names) * (sum(map(bool, cells)) > 1)


def _turned(table: Table) -> Table:
    corner = table.header[0] if _meaning(table.header[0]) == "patient" else "sample"
    lines = [[corner, *table.header[1:]], *(cells for _, cells in table.rows)]
    header, *columns = map(list, zip_longest(*lines, fillvalue=""))
    own = [(n, cells) for n, cells in enumerate(columns, 2) if any(cells)]
    return Table(
        header, [(n, cells) for n, cells in own if _meaning(cells[0]) not in ("proteins", "")]
    )


def _sample(row: Row) -> Sample:
    patient = row.get("=patient") or row.get("=sample")
    if patient is None:
        raise InputError("The patient is missing.")
    eye = Eye.parse(row["=eye"]) if "=eye" in row else None
    if both := _WITH_SIDE.fullmatch(row.get("=sample", "")):
        patient, eye = row.get("=patient", both[1]), eye or Eye.parse(both[2])
    proteins = {
        name: BELOW_DETECTION if _UNDETECTED.fullmatch(text) else row.number(name) or 0.0
        for name, text in row.items()
        if not name.startswith("=")
    }
    rate, volume, count = row.number("=rate"), row.number("=volume"), row.number("=count")
    minutes = (row.number("=minutes") or 0) + (row.number("=seconds") or 0) / 60
    if rate is None and volume is not None and row.keys() & {"=minutes", "=seconds"}:
        rate = volume / minutes if minutes else math.inf
    if count is not None and count < 0:
        raise InputError("A count of microaneurysms cannot be negative.")
    return Sample(patient, eye, proteins, count, row.flag("=dr"), rate)


def with_labels(samples: list[Sample], labels: list[Sample]) -> list[Sample]:
    """What the samples lack, from a second table. One without a side takes the worse eye's."""
    given = {label.key: label for label in labels}

    def labelled(sample: Sample) -> Sample:
        sides = [sample.eye] if sample.eye else list(Eye)
        own = [given[key] for eye in sides if (key := (sample.key[0], eye)) in given]
        own = own or [given.get((sample.key[0], None), sample)]
        count = max((each.count for each in own if each.count is not None), default=None)
        dr = max((each.dr for each in own if each.dr is not None), default=None)
        return sample.filled(count, dr)

    return list(map(labelled, samples))
