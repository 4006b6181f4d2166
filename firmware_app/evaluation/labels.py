"""Read a label table: each photograph, with whatever is known about it."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye, Lesion
from firmware_app.domain.labels import lookup_key
from firmware_app.evaluation.columns import (
    MASKS,
    NUMBERS,
    UNGRADABLE,
    Column,
    column,
    columns,
)
from firmware_app.photo.pixels import Mask
from firmware_app.sheets import BLANKS, read_table

_OTHER_FINDING = re.compile(
    "occlusion|macular degeneration|(?<!diabetic )maculopathy|pathological myopia"
    "|retinitis pigmentosa|retinal atrophy|disc o?edema|detachment|macular hole"
)


@dataclass(frozen=True)
class Case:
    """One photograph. A label that was left blank is absent from `values`."""

    photo: Path
    split: str
    patient: str
    eye: Eye | None
    values: dict[str, float]
    masks: dict[str, Path | None]
    """By structure; None where the cell is blank, which means that there is none of it."""
    keywords: str = ""
    camera: str = ""

    def mask(self, name: str, shape: tuple[int, ...] | None) -> Mask:
        """The structure's mask, at the height and width that `shape` starts with, or its own."""
        path = self.masks[name]
        if path is None:
            return np.zeros(shape[:2] if shape else (1, 1), bool)
        try:
            marked = np.asarray(Image.open(path).convert("L")) > 0
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"The mask {path} cannot be read: {error}") from error
        if shape is None or shape[:2] == marked.shape:
            return marked
        size = (shape[1], shape[0])
        return cv2.resize(marked.view(np.uint8) * 255, size, interpolation=cv2.INTER_AREA) > 127

    def at_least(self, label: str, least: int) -> bool | None:
        return self.values[label] >= least if label in self.values else None

    @property
    def maculopathy(self) -> bool | None:
        """Exudate within a disc diameter of the fovea."""
        stated = self.at_least("maculopathy", 1)
        return self.at_least("oedema_risk", 2) if stated is None else stated

    @property
    def referable_dr(self) -> bool | None:
        """Moderate DR or worse, or maculopathy."""
        if "referable_dr" in self.values:
            return bool(self.values["referable_dr"])
        return self.maculopathy or self.at_least("dr_grade", 2)

    @property
    def plain_lesions(self) -> bool | None:
        """Haemorrhage or exudate, against no lesion at all."""
        flags = {kind: self.values.get(f"has_{kind.value}") for kind in Lesion}
        plain = (flags[Lesion.HAEMORRHAGE], flags[Lesion.EXUDATE])
        if any(plain):
            return True
        return False if plain == (0, 0) and not any(flags.values()) else None

    @property
    def other_finding(self) -> bool | None:
        """A plainly abnormal retina, from neither DR nor glaucoma. Slight findings are neither."""
        if "other_finding" in self.values:
            return bool(self.values["other_finding"])
        if _OTHER_FINDING.search(self.keywords):
            return True
        return False if self.values.get("normal") else None


@dataclass(frozen=True)
class Labels:
    cases: list[Case]
    unused_columns: list[str]


def read_labels(table: Path, split: str | None = None, photos: Path | None = None) -> Labels:
    """The table's cases. Photographs lie under `photos`; they and masks default to beside it."""
    found = read_table(table, _known_columns)
    if found is None:
        raise InputError(f"{table} needs a header with a 'file' column and a label, such as 'eye'.")
    cases: dict[Path, tuple[int, Case]] = {}
    where = "header"
    try:
        meanings = columns(found.header)
        for line, cells in found.rows:
            where = f"line {line}"
            for row in _photographs(meanings, cells):
                case = _case(row, table.parent, photos or table.parent)
                first, same = cases.setdefault(case.photo, (line, case))
                if same != case:
                    raise InputError(f"{row['file']} has other labels on line {first}. Keep one.")
    except InputError as error:
        raise InputError(f"{table}, {where}: {error}") from error
    chosen = [case for _, case in cases.values() if split is None or case.split == _split(split)]
    if not chosen:
        splits = ", ".join(sorted({case.split for _, case in cases.values()} - {""})) or "none"
        raise InputError(
            f"{table} has no photographs"
            + (f" in split '{split}'. It has: {splits}." if split else ".")
        )
    unused = [title for title, c in zip(found.header, meanings, strict=True) if title and not c]
    return Labels(chosen, unused)


def _known_columns(cells: list[str]) -> int:
    names = [meaning.name for meaning in map(column, cells) if meaning]
    return len(names) * ("file" in names)


def _photographs(meanings: list[Column | None], cells: list[str]) -> Iterator[dict[str, str]]:
    """A row's cells by column name: once, or for each eye that has a photograph."""
    if any(cells[len(meanings) :]):
        raise InputError("the row has more cells than the header.")
    padded = [
        (c, cell) for c, cell in zip(meanings, cells + [""] * len(meanings), strict=False) if c
    ]
    shared, right, left = (
        {c.name: cell for c, cell in padded if c.eye is eye} for eye in (None, *Eye)
    )
    if "file" not in shared:
        shared.setdefault("patient", f"{right.get('file')} {left.get('file')}")
        for eye, own in zip(Eye, (right, left), strict=True):
            if lookup_key(own.get("file", "")) not in BLANKS:
                yield shared | own | {"eye": eye.value}
    elif right or left:
        yield shared | (right if Eye.parse(shared.get("eye", "")) is Eye.RIGHT else left)
    else:
        yield shared


def _case(row: dict[str, str], mask_folder: Path, photo_folder: Path) -> Case:
    known = {name: cell for name, cell in row.items() if lookup_key(cell) not in BLANKS}
    if "file" not in known:
        raise InputError("'file' is blank.")
    values: dict[str, float] = {}
    for name in known.keys() & NUMBERS.keys():
        parse, expected = NUMBERS[name]
        try:
            if (text := lookup_key(known[name])) not in UNGRADABLE:
                values[name] = parse(text)
            elif name in ("dr_grade", "referable_dr", "gradable"):
                values.setdefault("gradable", 0)
        except ValueError:
            if name != "quality":  # only training reads it, and programmes write words there
                raise InputError(f"'{name}' is '{known[name]}'; write {expected}.") from None
    return Case(
        photo=photo_folder / _path(known["file"]),
        split=_split(known.get("split", "")),
        patient=lookup_key(known.get("patient", known["file"])),
        eye=Eye.parse(known["eye"]) if "eye" in known else None,
        values=values,
        masks={
            name.removeprefix("mask_"): mask_folder / _path(known[name]) if name in known else None
            for name in sorted(MASKS.intersection(row))
        },
        keywords=lookup_key(known.get("keywords", "")),
        camera=" ".join(known.get("camera", "").split()),
    )


def _split(cell: str) -> str:
    return lookup_key(cell).strip(string.punctuation + " \0")


def _path(cell: str) -> Path:
    return Path(cell.replace("\\", "/"))
