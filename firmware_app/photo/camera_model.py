"""Which make of camera took a photograph."""

import warnings
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image

from firmware_app.domain.labels import MAX_CHARACTERS, printable
from firmware_app.photo import dicom


def camera_model(path: Path) -> str:
    """From its tags or, for want of them, its size. Empty if it cannot be read."""
    with suppress(Exception), warnings.catch_warnings(), path.open("rb") as file:
        warnings.simplefilter("ignore")
        if dicom.is_dicom(file.read(dicom.MAGIC_BYTES)):
            names, size = dicom.camera(path)
        else:
            with Image.open(path) as image:
                tags, size = image.getexif(), image.size
                names = [tags.get(tag) for tag in (ExifTags.Base.Make, ExifTags.Base.Model)]
        name = " ".join(" ".join(str(n).replace("\0", " ") for n in names if n).split())
        return printable(name)[:MAX_CHARACTERS] or f"unnamed, {max(size)}x{min(size)}"
    return ""
