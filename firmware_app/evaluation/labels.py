"""Read a `labels.csv`: one photograph a row, with whatever is known about it."""

import csv
import io
import os
import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye, Lesion
from firmware_app.domain.labels import lookup_key
from firmware_app.photo.pixels import Mask

MAX_MEGABYTES = 50
_BLANKS = {"", "na", "n/a", "nan", "null", "-"}
_YES_NO = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
_MASKS = {f"mask_{name}" for name in ("disc", "cup", "vessel", *(kind.value for kind in Lesion))}


def _number(text: str) -> float:
    value = float(text.replace(",", "."))
    if not np.isfinite(value):
        raise ValueError(text)
    return value


def _whole(most: int) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value = _YES_NO[text.lower()] if most == 1 and text.lower() in _YES_NO else _number(text)
        if value not in range(most + 1):
            raise ValueError(text)
        return value

    return parse


def _ratio(text: str) -> float:
    value = _number(text[:-1]) / 100 if text.endswith("%") else _number(text)
    if not 0 <= value <= 1:
        raise ValueError(text)
    return value


def _coordinate(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # a thousands or a decimal comma
        raise ValueError(text)
    return _number(text)


_FLAGS = ("glaucoma", "normal", "cataract", *(f"has_{kind.value}" for kind in Lesion))
_NUMBERS: dict[str, tuple[Callable[[str], float], str]] = {
    "dr_grade": (_whole(4), "a grade from 0 to 4"),
    "oedema_risk": (_whole(2), "0, 1 or 2"),
    "vcdr": (_ratio, "a ratio from 0 to 1"),
    "quality": (_number, "a number"),
    **dict.fromkeys(_FLAGS, (_whole(1), "0, 1, yes or no")),
    **dict.fromkeys(
        ("disc_x", "disc_y", "fovea_x", "fovea_y"),
        (_coordinate, "pixels without a thousands separator"),
    ),
}


@dataclass(frozen=True)
class Case:
    """One row. A label that was left blank is absent from `values`."""

    photo: Path
    split: str
    patient: str
    eye: Eye | None
    values: dict[str, float]
    masks: dict[str, Path | None]
    """By structure; None where the cell is blank, which means that there is none of it."""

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

    @property
    def referable_dr(self) -> bool | None:
        """Moderate DR or worse, or exudate within a disc diameter of the fovea."""
        if "dr_grade" not in self.values:
            return None
        return self.values["dr_grade"] >= 2 or self.values.get("oedema_risk") == 2


def read_labels(table: Path, split: str | None = None, photos: Path | None = None) -> list[Case]:
    """The table's cases. Photographs lie under `photos`; they and masks default to beside it."""
    header, rows = _rows(table)
    cases = []
    for line, cells in rows:
        try:
            if len(cells) < len(header) and "file" not in header[: len(cells)]:
                raise InputError("the row is cut short.")
            if any(cells[len(header) :]):
                raise InputError("the row has more cells than the header.")
            row = dict(zip(header, [*cells, *[""] * len(header)], strict=False))
            cases.append(_case(row, table.parent, photos or table.parent))
        except InputError as error:
            raise InputError(f"{table}, line {line}: {error}") from error
    chosen = [case for case in cases if split is None or case.split == _split(split)]
    if not chosen:
        splits = ", ".join(sorted({case.split for case in cases} - {""})) or "none"
        raise InputError(
            f"{table} has no photographs"
            + (f" in split '{split}'. It has: {splits}." if split else ".")
        )
    return chosen


def _rows(table: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the first row, under any usual separator, with a column called `file`."""
    try:
        if table.stat().st_size > MAX_MEGABYTES * 10**6:
            raise InputError(f"{table} is over {MAX_MEGABYTES} MB. Split it.")
        text = table.read_text(encoding="utf-8-sig")
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            stripped = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
            rows = [(line, cells) for line, cells in stripped if any(cells)]
            for index, (_, cells) in enumerate(rows[:20]):
                header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
                if "file" in header:
                    if twice := {name for name in header if name and header.count(name) > 1}:
                        raise InputError(f"{table} has two columns called '{min(twice)}'.")
                    return header, rows[index + 1 :]
    except OSError as error:
        raise InputError(f"{table} cannot be read: {error.strerror}.") from error
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"{table} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    raise InputError(f"{table} needs a header with a 'file' column.")


def _case(row: dict[str, str], mask_folder: Path, photo_folder: Path) -> Case:
    known = {name: cell for name, cell in row.items() if cell.lower() not in _BLANKS}
    if "file" not in known:
        raise InputError("'file' is blank.")
    values = {}
    for name, (parse, expected) in _NUMBERS.items():
        if name in known:
            try:
                values[name] = parse(unicodedata.normalize("NFKC", known[name]))
            except ValueError:
                raise InputError(f"'{name}' is '{known[name]}'; write {expected}.") from None
    return Case(
        photo=photo_folder / _path(known["file"]),
        split=_split(known.get("split", "")),
        patient=known.get("patient", known["file"]),
        eye=Eye.parse(known["eye"]) if "eye" in known else None,
        values=values,
        masks={
            name.removeprefix("mask_"): mask_folder / _path(known[name]) if name in known else None
            for name in _MASKS.intersection(row)
        },
    )


def _split(cell: str) -> str:
    return lookup_key(cell).strip(string.punctuation + " \0")


def _path(cell: str) -> Path:
    return Path(cell.replace("\\", "/"))


def require_files(cases: list[Case]) -> None:
    """A wrong folder must not pass for a set of ungradable photographs."""
    missing = [case.photo for case in cases if not os.path.isfile(case.photo)]
    if missing:
        raise InputError(
            f"{len(missing)} of {len(cases)} photographs are missing, such as {missing[0]}. "
            "Correct the table, or name their folder with --photos."
        )
    for mask in (mask for case in cases for mask in case.masks.values() if mask):
        if not os.path.isfile(mask):
            raise InputError(f"The mask {mask} is missing.")
