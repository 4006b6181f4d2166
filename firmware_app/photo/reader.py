"""Decode a file into upright RGB, no larger than the analysis needs."""

import io
import stat
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from firmware_app.domain.errors import PhotoError
from firmware_app.photo import dicom
from firmware_app.photo.pixels import Rgb

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
MAX_MEGAPIXELS = 80
MAX_MEGABYTES = 500  # 80 megapixels of uncompressed 16-bit RGB
MIN_SIDE_PX = 128
WORKING_SIDE_PX = 1200  # the lesion stages' 1,024 px, with room for a border
_TO_UPRIGHT = {  # by EXIF orientation; from 5 on, height and width change places
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_GREY_SPREAD = 6  # JPEG leaves a few levels of colour in a grey picture

_NOT_COLOUR = "The picture is grey, red-free or of one colour. Photograph the eye in colour mode."
CUT_SHORT = "The file is cut short or damaged. Copy it from the camera again."
_TOO_LARGE = f"The picture is over {MAX_MEGAPIXELS} megapixels. Set the camera to a smaller size."


@dataclass(frozen=True)
class Photo:
    """Upright pixels, each standing for `reduction` pixels of the file along a side."""

    rgb: Rgb
    reduction: int
    file_shape: tuple[int, int]
    """The file's own height and width, upright."""


def read_bytes(path: Path) -> bytes:
    """The file's content, refused unread when it cannot be a photograph."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("This is neither a photograph nor a folder with photographs to read.")
        if status.st_size > MAX_MEGABYTES * 10**6:
            raise PhotoError(f"The file is over {MAX_MEGABYTES} MB. Save it as a JPEG.")
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(f"The file cannot be read: {error.strerror}.") from error


def read_photo(path: Path) -> Photo:
    return decode(read_bytes(path))


def decode(content: bytes, colour_only: bool = True) -> Photo:
    """Decode by content; the file's name plays no part."""
    if not content:
        raise PhotoError("The file is empty. Copy it from the camera again.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow remarks on odd metadata and large pictures
            if dicom.is_dicom(content):
                image = dicom.picture(content, MAX_MEGAPIXELS)
            else:
                image = Image.open(io.BytesIO(content), formats=FORMATS)
            photo = _upright(image, colour_only)
    except UnidentifiedImageError as error:
        raise PhotoError(
            "The file is not a JPEG, PNG, TIFF, BMP, WebP or DICOM picture, or is damaged. "
            "Copy it from the camera again."
        ) from error
    except Image.DecompressionBombError as error:
        raise PhotoError(_TOO_LARGE) from error
    except PhotoError:
        raise
    except Exception as error:  # damage reaches us from Pillow as almost any exception
        raise PhotoError(CUT_SHORT) from error
    if colour_only:
        _require_colour(photo.rgb)
    return photo


def _upright(image: Image.Image, colour_only: bool) -> Photo:
    width, height = image.size
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise PhotoError(_TOO_LARGE)
    if min(width, height) < MIN_SIDE_PX:
        raise PhotoError(
            f"The picture is a thumbnail of {width}x{height} pixels. Use the full-size file."
        )
    if colour_only and Image.getmodebase(image.mode) == "L":
        raise PhotoError(_NOT_COLOUR)
    reduction = max(r for r in (1, 2, 4, 8) if r == 1 or min(width, height) >= r * WORKING_SIDE_PX)
    image.draft("RGB", (width // reduction, height // reduction))
    still_to_reduce = reduction // round(width / image.width)
    image.load()
    if image.format in ("JPEG", "MPO") and _ends_in_filler(image):
        raise PhotoError(CUT_SHORT)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if image.mode not in ("RGB", "RGBA"):
        image = image.convert("RGBA")
    if still_to_reduce > 1:
        image = image.reduce(still_to_reduce)
    if orientation in _TO_UPRIGHT:  # Pillow's own helper fails on one mistyped tag anywhere
        image = image.transpose(_TO_UPRIGHT[orientation])
    if image.mode == "RGBA":
        image = Image.composite(image, Image.new("RGBA", image.size), image).convert("RGB")
    turned = orientation in (5, 6, 7, 8)
    return Photo(np.asarray(image), reduction, (width, height) if turned else (height, width))


def _ends_in_filler(image: Image.Image) -> bool:
    """A JPEG that stops early but has its end marker decodes, with mid-grey for what is lost."""
    first, last = (
        np.asarray(image.crop((0, y, image.width, y + 1))) for y in (0, image.height - 1)
    )
    return bool((last == 128).all() and not (first == 128).all())


def _require_colour(rgb: Rgb) -> None:
    """Refuse grey and red-free pictures: the models know colour photographs alone."""
    step = max(1, min(rgb.shape[:2]) // 96)
    sample = rgb[::step, ::step].reshape(-1, 3).astype(np.int16)
    lit = sample[(sample.max(axis=1) > 24) & (sample.min(axis=1) < 235)]
    if len(lit) < len(sample) // 20:
        return  # black or white all over: the quality stage has better advice
    grey = np.percentile(np.ptp(lit, axis=1), 90) <= _GREY_SPREAD
    red, green = lit[:, 0] + 1, lit[:, 1] + 1
    # An unlit eye in true colour can be a faint blue-green, so a tint only counts when bright.
    red_free = np.percentile(red / green, 90) < (0.85 if np.median(green) > 70 else 0.3)
    red_alone = np.percentile(green / red, 95) < 0.06 and np.median(red) > 70
    if grey or red_free or red_alone:
        raise PhotoError(_NOT_COLOUR)
