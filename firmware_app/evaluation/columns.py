"""What a label table's columns may be called, and how their cells may be written."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye, Lesion
from firmware_app.domain.labels import lookup_key
from firmware_app.sheets import YES_NO

UNGRADABLE = {"u", "ungradable", "ungradeable", "not gradable"}
MASKS = {f"mask_{name}" for name in ("disc", "cup", "vessel", *(kind.value for kind in Lesion))}
_GRADES = {
    **dict.fromkeys(("none", "normal", "no", "no apparent"), 0),
    **{"mild": 1, "moderate": 2, "severe": 3, "very severe": 3, "proliferative": 4, "pdr": 4},
}


def _number(text: str) -> float:
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def _whole(text: str, most: int) -> float:
    if (value := _number(text)) not in range(most + 1):
        raise ValueError(text)
    return value


def _flag(text: str) -> float:
    return YES_NO[text] if text in YES_NO else _whole(text, 1)


def _grade(text: str) -> float:
    """A number, the international scale's words, or both if they agree."""
    filler = r"\b(grade|non.?proliferative|npdr|dr|diabetic|retinopathy)\b|[():]|\s-\s"
    words = " ".join(re.sub(filler, " ", text).split())
    digit, _, rest = words.partition(" ")
    if rest in _GRADES and digit == str(_GRADES[rest]):
        return _GRADES[rest]
    return _GRADES[words] if words in _GRADES else _whole(words, 4)


def _ratio(text: str) -> float:
    value = _number(text[:-1]) / 100 if text.endswith("%") else _number(text)
    if not 0 <= value <= 1:
        raise ValueError(text)
    return value


def _coordinate(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # a thousands or a decimal comma
        raise ValueError(text)
    return _number(text)


_FLAGS = (
    *("referable_dr", "maculopathy", "glaucoma", "other_finding", "normal", "cataract", "gradable"),
    *(f"has_{kind.value}" for kind in Lesion),
)
NUMBERS: dict[str, tuple[Callable[[str], float], str]] = {
    "dr_grade": (_grade, "a grade from 0 to 4, or none, mild, moderate, severe or PDR"),
    "oedema_risk": (lambda text: _whole(text, 2), "0, 1 or 2"),
    "vcdr": (_ratio, "a ratio from 0 to 1"),
    "quality": (_number, "a number"),
    **dict.fromkeys(_FLAGS, (_flag, "0, 1, yes or no")),
    **dict.fromkeys(
        ("disc_x", "disc_y", "fovea_x", "fovea_y"),
        (_coordinate, "pixels without a thousands separator"),
    ),
}
_OTHER_NAMES = {
    "file": "(image|photo|photograph|picture|fundus)?_?(file)?_?(name|path)?",
    "patient": "(patient|person|participant|subject)_?(id|no|number)?|mrn",
    "eye": "side|laterality",
    "camera": "device|camera_(model|name)",
    "dr_grade": "((dr|icdr|(diabetic_)?retinopathy)_?)?grade|(dr|icdr)_(level|stage|severity)",
    "oedema_risk": "edema_risk|risk_of_macular_o?edema",
    "maculopathy": "dme|dmo|csme|macular_o?edema",
    "referable_dr": "rdr",
    "vcdr": "cdr|cup_(to_)?(disc_)?ratio",
    "gradable": "gradeable",
}
_NAMES = {"split", "keywords", *_OTHER_NAMES, *NUMBERS, *MASKS}
_SIDE = "right|left|od|os|re|le"


@dataclass(frozen=True)
class Column:
    name: str
    eye: Eye | None
    """Set in a table with one row a person, and columns such as 'Right photo'."""
    exact: bool


def column(title: str) -> Column | None:
    key = re.sub(r"[\W_]+", "_", re.sub(r"\((?!(?:" + _SIDE + r")\)).*?\)", "", lookup_key(title)))
    key, eye = key.strip("_"), None
    if sided := re.fullmatch(f"({_SIDE})(?:_eye)?_(.+)|(.+)_({_SIDE})(?:_eye)?", key):
        eye, key = Eye.parse(sided[1] or sided[4]), sided[2] or sided[3]
    if key in _NAMES:
        return Column(key, eye, True)
    if key in ("", "name"):  # a person's name, as likely as a file's
        return None
    names = (name for name, pattern in _OTHER_NAMES.items() if re.fullmatch(pattern, key))
    return next((Column(name, eye, False) for name in names), None)


def columns(header: list[str]) -> list[Column | None]:
    """A column under its own name displaces one under another name for the same thing."""
    found = [column(title) for title in header]
    exact = {(c.name, c.eye) for c in found if c and c.exact}
    found = [c if c and (c.exact or (c.name, c.eye) not in exact) else None for c in found]
    for index, this in enumerate(found):
        if this and this in found[:index]:
            first = header[found.index(this)]
            raise InputError(f"two columns mean '{this.name}': '{first}' and '{header[index]}'.")
    return found
