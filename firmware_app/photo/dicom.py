"""Photographs wrapped in DICOM. pydicom is slow to import, so only they load it."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from firmware_app.domain.errors import PhotoError

MAGIC_BYTES = 132


def is_dicom(content: bytes) -> bool:
    return content[128:MAGIC_BYTES] == b"DICM"


def picture(content: bytes, most_megapixels: int) -> Image.Image:
    """The first frame. pydicom turns YBR into RGB, and JPEG into pixels."""
    from pydicom import dcmread
    from pydicom.pixels.utils import pixel_array

    dataset = dcmread(io.BytesIO(content))
    if "Rows" not in dataset:
        raise PhotoError("The DICOM file holds no picture.")
    if dataset.Rows * dataset.Columns > most_megapixels * 10**6:
        raise Image.DecompressionBombError
    frame = pixel_array(dataset, index=0)
    return Image.fromarray((frame >> max(0, dataset.BitsStored - 8)).astype(np.uint8))


def tags(content: bytes) -> tuple[str, str]:
    """The patient ID and the side, each empty when absent."""
    from pydicom import dcmread

    dataset = dcmread(io.BytesIO(content), stop_before_pixels=True)
    side = dataset.get("ImageLaterality") or dataset.get("Laterality")
    return str(dataset.get("PatientID") or ""), str(side or "")


def camera(path: Path) -> tuple[list[object], tuple[int, int]]:
    """Its make and model, and its pictures' size."""
    from pydicom import dcmread

    dataset = dcmread(path, stop_before_pixels=True)
    names = [dataset.get("Manufacturer"), dataset.get("ManufacturerModelName")]
    return names, (dataset.Columns, dataset.Rows)
