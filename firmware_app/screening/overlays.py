"""Save overlays for a batch, each under a name of its own."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from firmware_app.domain.errors import InputError
from firmware_app.photo.files import OVERLAY_ENDING
from firmware_app.private_files import write_privately
from firmware_app.reports.overlay import overlay_png
from firmware_app.screening.examine import Examined

_LONGEST_STEM_BYTES = 200


def overlay_paths(files: Iterable[str], folder: Path) -> Iterator[Path]:
    """Cameras restart their counters, so two photographs of a batch may share a name."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Overlays cannot be written to {folder}: {error.strerror}.") from error
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    for file in files:
        name = stem = os.fsencode(Path(file).stem)[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        while name.casefold() in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}-{repeats[stem]}"
        taken.add(name.casefold())
        yield folder / f"{name}{OVERLAY_ENDING}"


def save_overlay(result: Examined, path: Path) -> None:
    """Readable by its owner alone, like all patient data."""
    eye = result.analysis.findings.eye
    headline = result.decision.outcome.value.upper() + (f", {eye.value} eye" if eye else "")
    try:
        write_privately(path, overlay_png(result.analysis, headline))
    except OSError as error:
        raise InputError(f"The overlay {path} cannot be written: {error.strerror}.") from error
