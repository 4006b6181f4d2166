"""Find the eight boundaries of seven layers, each as the best smooth path across the scan."""

from pathlib import Path

import cv2
import numpy as np

from firmware_app.companions.oct.scans import Scan
from firmware_app.domain.errors import InputError, PhotoError
from firmware_app.photo.pixels import Array
from firmware_app.sheets import Columns, read_columns

LAYERS = ("RNFL", "GCL+IPL", "INL", "OPL", "ONL+IS", "OS", "RPE")
BOUNDARIES = ("ilm", "nflgcl", "iplinl", "inlopl", "oplonl", "isos", "osrpe", "rpe")
_MICRONS, _MM_ACROSS = 4.0, 0.02  # the working pixel; every length below is in these
_ABOVE, _BELOW = 150, 30  # the flattened strip, about the outer bright band
_FAINTEST_BAND = 0.4  # over the vitreous, where the scan's brightest is 1
_FORBIDDEN = -1e3


def segment(scan: Scan) -> Array:
    """Boundaries x columns, in the scan's own rows."""
    height, width = scan.pixels.shape
    size = round(scan.scale.width_mm / _MM_ACROSS), round(height * scan.scale.microns / _MICRONS)
    image = cv2.resize(scan.pixels, size, interpolation=cv2.INTER_AREA)
    low, high = np.percentile(cv2.GaussianBlur(image, (0, 0), 2), (20, 99.5))
    image = ((image - low) / max(high - low, 1e-6)).astype(np.float32)
    band = _smoothed(_outer_band(image), 4)
    rows = (np.arange(-_ABOVE, _BELOW)[:, None] + band).astype(np.float32)
    columns = np.broadcast_to(np.arange(size[0], dtype=np.float32), rows.shape).copy()
    flat = cv2.remap(image, columns, rows, cv2.INTER_LINEAR)
    found = _in_strip(flat) + band - _ABOVE
    across = (np.arange(width) + 0.5) * size[0] / width - 0.5
    boundaries = np.array([np.interp(across, np.arange(size[0]), each) for each in found])
    return np.maximum.accumulate((boundaries + 0.5) * height / size[1] - 0.5).clip(0, height - 1)


def _outer_band(image: Array) -> Array:
    """Bright, under the dark nuclear layer, under tissue: the fibre layer has none above it."""
    smooth = cv2.GaussianBlur(image, (0, 0), 2, sigmaY=1)
    tissue = np.minimum(_mean(smooth, -60, -25), 0.35)
    return _path(_mean(smooth, -6, 7) - 0.6 * _mean(smooth, -22, -12) + 2 * tissue, 0.03, 6)


def _in_strip(flat: Array) -> Array:
    sharp, smooth = (cv2.GaussianBlur(flat, (0, 0), x, sigmaY=0.7) for x in (1, 3))
    fine, broad = (_mean(smooth, 1, n + 1) - _mean(smooth, -n, 0) for n in (2, 4))
    depth = np.arange(len(flat))[:, None]

    def best(merit: Array, top: Array | int, bottom: Array | int, stiffness: float) -> Array:
        allowed = (depth >= np.minimum(top, np.subtract(bottom, 1))) & (depth <= bottom)
        return _smoothed(_path(np.where(allowed, merit, _FORBIDDEN), stiffness, 4), 1.5)

    isos = best(fine, _ABOVE - 14, _ABOVE - 2, 0.1)
    rpe = best(-broad, isos + 12, isos + 23, 0.15)
    surface = _mean(sharp, 1, 3) - _mean(sharp, -2, 0)
    tissue_below = np.minimum(_mean(smooth, 3, 20), 0.3) - _mean(smooth, -12, -3).clip(0)
    ilm = best(surface + tissue_below, 0, isos - 18, 0.015)
    outer, vitreous = flat[(depth > isos) & (depth < rpe)], flat[(depth < ilm - 5)]
    if not vitreous.size or outer.mean() - vitreous.mean() < _FAINTEST_BAND:
        raise PhotoError("No retina shows in this B-scan. Scan again, or supply its boundaries.")
    oplonl = best(-broad, np.maximum(isos - 34, ilm + 3), np.maximum(isos - 12, ilm + 4), 0.03)
    inner = oplonl - ilm
    iplinl = best(-broad, ilm + 0.45 * inner, ilm + 0.8 * inner, 0.03)
    inlopl = best(broad, iplinl + 0.3 * (oplonl - iplinl), oplonl - 0.2 * (oplonl - iplinl), 0.03)
    nflgcl = best(-broad, ilm + 1, ilm + 0.65 * (iplinl - ilm), 0.03)
    osrpe = best(fine, isos + 5, rpe - 5, 0.1)
    return np.array([ilm, nflgcl, iplinl, inlopl, oplonl, isos, osrpe, rpe])


def _mean(image: Array, first: int, past: int) -> Array:
    """Of the rows from `first` to before `past`, counted from each pixel."""
    reach = max(abs(first), abs(past))
    kernel = np.zeros((2 * reach + 1, 1), np.float32)
    kernel[reach + first : reach + past] = 1 / (past - first)
    return cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_CONSTANT)


def _path(merit: Array, stiffness: float, most_step: int) -> Array:
    """The row in each column that gathers most merit, less `stiffness` for each squared step."""
    steps, columns = np.arange(-most_step, most_step + 1), np.ascontiguousarray(merit.T)
    totals = np.full((len(columns), len(merit) + 2 * most_step), -np.inf)
    windows = np.lib.stride_tricks.sliding_window_view(totals, len(steps), axis=1)
    costs = stiffness * steps**2
    totals[0, most_step:-most_step] = columns[0]
    for x in range(1, len(columns)):
        totals[x, most_step:-most_step] = columns[x] + (windows[x - 1] - costs).max(axis=1)
    path = [int(totals[-1].argmax()) - most_step]
    for x in range(len(columns) - 2, -1, -1):
        path.append(path[-1] + int(steps[(windows[x, path[-1]] - costs).argmax()]))
    return np.array(path[::-1], float)


def _smoothed(path: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(path[None], (0, 0), sigma, borderType=cv2.BORDER_REPLICATE).ravel()


def read_boundaries(path: Path, scan: Scan) -> Array:
    """NaN beyond the traced part. Without `osrpe`, that lies halfway between its neighbours."""
    names = ("x", *BOUNDARIES)
    columns = Columns({name: name for name in names}, [n for n in names if n != "osrpe"])
    points = []
    for row in read_columns(path, columns):
        with row.naming_its_line():
            row.needs("x")
            points.append([row.number(name) for name in names])
    height, width = scan.pixels.shape
    x, *traced = np.array(sorted(points, key=lambda point: point[0] or 0), float).T
    if np.isnan(traced[-2]).all():
        traced[-2] = (traced[-3] + traced[-1]) / 2
    if (
        np.isnan(traced).all(axis=1).any()
        or x[0] < -1
        or x[-1] > width
        or np.nanmax(traced) > height
    ):
        raise InputError(f"{path} must trace every boundary, in pixels inside the scan.")
    boundaries = np.array(
        [np.interp(np.arange(width), x[y == y], y[y == y], np.nan, np.nan) for y in traced]
    )
    microns = np.nanmedian(boundaries[-1] - boundaries[0]) * scan.scale.microns
    if np.nanmin(traced) < 0 or not 100 <= microns <= 1500:
        raise InputError(
            f"{path} makes the retina {microns:.0f} microns thick. Give rows in pixels."
        )
    if (np.nanmedian(np.diff(boundaries, axis=0), axis=1) < 0).any():
        raise InputError(f"{path} has boundaries out of order. Rows count down from the top.")
    ordered: Array = np.maximum.accumulate(boundaries).clip(0, height - 1)
    return ordered
