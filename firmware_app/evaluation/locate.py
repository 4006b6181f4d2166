"""Find a table's photographs, which people name without their folder, ending or letter case."""

import os
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import lookup_key
from firmware_app.evaluation.labels import Case
from firmware_app.photo.files import PICTURE_ENDINGS

_MOST_FILES_SEARCHED = 300_000
_Index = dict[str, list[Path]]


def located(cases: list[Case], folder: Path) -> list[Case]:
    """A wrong folder must not pass for a set of ungradable photographs."""
    index = {} if all(os.path.isfile(case.photo) for case in cases) else _pictures(folder)
    found = [_locate(case.photo, folder, index) for case in cases]
    missing = [case.photo for case, path in zip(cases, found, strict=True) if path is None]
    if missing:
        raise InputError(
            f"{len(missing)} of {len(cases)} photographs are missing, such as {missing[0]}. "
            "Correct the table, or name their folder with --photos."
        )
    for mask in (mask for case in cases for mask in case.masks.values() if mask):
        if not os.path.isfile(mask):
            raise InputError(f"The mask {mask} is missing.")
    by_path: dict[Path, Case] = {}
    for case, path in zip(cases, filter(None, found), strict=True):
        if (first := by_path.setdefault(path, case)) is not case:
            raise InputError(f"The table has {path} twice: as {first.photo} and {case.photo}.")
    return [replace(case, photo=path) for path, case in by_path.items()]


def _pictures(folder: Path) -> _Index:
    index: _Index = defaultdict(list)
    walk = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    for path in islice(walk, _MOST_FILES_SEARCHED):
        if path.suffix.lower() in PICTURE_ENDINGS:
            index[lookup_key(path.stem)].append(path)
            index[lookup_key(path.name)].append(path)
    return index


def _locate(named: Path, folder: Path, index: _Index) -> Path | None:
    if os.path.isfile(named):
        return named

    def folders(path: Path) -> list[str]:
        inside = path.relative_to(folder) if path.is_relative_to(folder) else path
        return [lookup_key(part) for part in reversed(inside.parent.parts)]

    # Cameras repeat their file names, so the folders that both paths give must agree.
    matches = [
        path
        for path in index.get(lookup_key(named.name), [])
        if all(a == b for a, b in zip(folders(named), folders(path), strict=False))
    ]
    if len(matches) > 1:
        first, second, *_ = sorted(matches)
        raise InputError(f"'{named.name}' could be {first} or {second}. Give its whole path.")
    return matches[0] if matches else None
