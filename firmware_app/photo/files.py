"""Turn the paths that a user names into photographs to analyse."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from firmware_app.photo.dicom import MAGIC_BYTES, is_dicom
from firmware_app.photo.reader import FORMATS

OVERLAY_ENDING = ".overlay.png"
# Pictures that cannot be read are listed too, so that they are refused in plain sight.
PICTURE_ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp"),
    *(".gif", ".heic", ".heif", ".avif", ".dcm", ".dng", ".ppm", ".jp2"),
}


@dataclass
class Listing:
    photographs: list[str] = field(default_factory=list)
    """As the user spelt them."""
    passed_over: int = 0
    """Files in folders that are not pictures."""


def list_photographs(paths: Iterable[str]) -> Listing:
    """Files as given, and the pictures in folders and their subfolders, in name order."""
    listing = Listing()
    for path in paths:
        if not os.path.isdir(path):
            listing.photographs.append(path)
            continue
        found = list(walk(path))
        pictures = [name for name in found if is_picture(name)]
        listing.photographs += pictures or [path]
        listing.passed_over += len(found) - len(pictures)
    return listing


def walk(top: str) -> Iterator[str]:
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and not name.endswith(OVERLAY_ENDING):
                yield os.path.join(folder, name)
    yield from (error.filename for error in unreadable)


def is_picture(path: str) -> bool:
    if Path(path).suffix.lower() in PICTURE_ENDINGS or os.path.isdir(path):
        return True
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            if is_dicom(file.read(MAGIC_BYTES)):
                return Path(path).name.upper() != "DICOMDIR"
        Image.open(path, formats=FORMATS).close()
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True
