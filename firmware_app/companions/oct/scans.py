"""B-scans, from pictures with a stated scale or from Heidelberg `.vol` files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firmware_app.domain.errors import InputError, PhotoError, needs_extra
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.reader import decode, read_bytes

_RAINBOW = (
    (0, 0, 0),
    (0, 40, 170),
    (0, 170, 130),
    (40, 220, 20),
    (240, 230, 0),
    (250, 40, 0),
    (255,) * 3,
)
_RAINBOW_AT = (0, 0.25, 0.4, 0.55, 0.75, 0.9, 1)


@dataclass(frozen=True)
class Scale:
    width_mm: float
    microns: float
    """Of depth, for each pixel."""

    def __post_init__(self) -> None:
        if not (2 <= self.width_mm <= 20 and 0.5 <= self.microns <= 12):
            raise InputError("A B-scan is 2 to 20 mm wide, at 0.5 to 12 microns of depth a pixel.")


@dataclass(frozen=True)
class Scan:
    pixels: Array
    """Display brightness, from 0 to 1."""
    scale: Scale
    eye: Eye | None = None

    @property
    def mm_across(self) -> float:
        return float(self.scale.width_mm / self.pixels.shape[1])


def read_scan(path: Path, scale: Scale | None) -> Scan:
    content = read_bytes(path)
    if content.startswith(b"HSF-OCT"):
        return _heidelberg(path)
    if scale is None:
        raise InputError("A picture has no scale. Give its width in mm, and its microns a pixel.")
    photo = decode(content, colour_only=False)
    grey = np.percentile(np.ptp(photo.rgb[::4, ::4], axis=2), 90) < 30
    pixels = photo.rgb[..., 1].astype(np.float32) / 255 if grey else _from_false_colour(photo.rgb)
    reduced = Scale(scale.width_mm, scale.microns * photo.reduction)
    return Scan(pixels, reduced)


def _from_false_colour(rgb: Rgb) -> Array:
    """Each pixel's nearest place on the rainbow that scanners paint with."""
    if rgb[..., 0].mean() > rgb[..., 2].mean():
        raise PhotoError("This is no B-scan in grey or in rainbow colours.")
    levels = np.linspace(0, 1, 64, dtype=np.float32)
    ramp = np.column_stack([np.interp(levels, _RAINBOW_AT, own) for own in np.transpose(_RAINBOW)])
    colours = 8 * np.indices((32, 32, 32)).reshape(3, -1).T + 4
    nearest = ((ramp**2).sum(axis=1) - 2 * colours @ ramp.T).argmin(axis=1)
    shown: Array = levels[nearest][(rgb // 8).astype(int) @ [1024, 32, 1]]
    return shown


def _heidelberg(path: Path) -> Scan:
    """A volume's middle B-scan, which passes through the fovea."""
    with needs_extra("companions"):
        from eyepy.io import HeVolReader
    try:
        header = HeVolReader(path).parsed_file
        linear = np.array(header.bscans[header.n_bscans // 2].data, np.float32)
        scale = Scale(float(header.scale_x * header.size_x), float(1000 * header.scale_y))
        side = str(header.scan_position)
    except InputError:
        raise
    except Exception as error:  # damage reaches us from the parser as almost any exception
        raise PhotoError("The .vol file is cut short or damaged. Export it again.") from error
    shown = np.where((linear >= 0) & (linear <= 1), linear, 0) ** 0.25  # as the instrument shows it
    return Scan(shown, scale, {"OD": Eye.RIGHT, "OS": Eye.LEFT}.get(side))
