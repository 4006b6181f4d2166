"""The labelled sets: a folder each, with a `labels.csv`."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from firmware_app.evaluation.labels import Case, read_labels
from firmware_app.photo.field import VIEW_PX, View, find_field, whole_view
from firmware_app.photo.pixels import Array
from firmware_app.photo.reader import read_photo

Split = Literal["train", "val"]
"""Training has no way to ask for a test split."""

OWN = "programme"

_In = TypeVar("_In")
_Out = TypeVar("_Out")


@dataclass(frozen=True)
class Sets:
    folder: Path

    def cases(self, name: str, split: Split) -> list[Case]:
        return read_labels(self.folder / name / "labels.csv", split).cases

    def own(self) -> list[Case]:
        """The training split of a centre's research export, if one has been put there."""
        return self.cases(OWN, "train") if (self.folder / OWN).is_dir() else []

    def having(self, name: str, split: Split, label: str, value: float) -> list[Case]:
        return [case for case in self.cases(name, split) if case.values.get(label) == value]


def each(work: Callable[[_In], _Out], items: Iterable[_In]) -> list[_Out]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def view_with_masks(
    case: Case, structures: Iterable[str] = (), size: int = VIEW_PX
) -> tuple[View, list[Array]]:
    """The field as the device sees it, and how much of each pixel (0 to 255) each mask covers."""
    rgb = read_photo(case.photo).rgb
    view = whole_view(rgb, find_field(rgb), size)
    return view, [view.window.cut(case.mask(s, rgb.shape).view("uint8") * 255) for s in structures]
