"""Boundary error against traced B-scans: `python -m benchmarks.layers DATA/oct-traced`."""

import sys
import time
from pathlib import Path

import numpy as np

from firmware_app.companions.oct.layers import BOUNDARIES, read_boundaries, segment
from firmware_app.companions.oct.scans import Scale, Scan, read_scan
from firmware_app.photo.pixels import Array
from firmware_app.sheets import Columns, read_columns
from firmware_app.statistics import bootstrap

TUNED_ON = 5  # the table's first rows, which are left out
_ASSUMED_MM = (6.0, 2.0)


def _report(name: str, errors: list[Array]) -> None:
    """The median over scans of each one's median."""
    medians, scans = np.array([np.median(abs(own)) for own in errors]), map(str, range(len(errors)))
    if f := bootstrap(name, lambda rows: float(np.median(medians[rows])), list(scans), ""):
        bias = np.median(np.concatenate(errors))
        print(f"{name}: {f.value:.1f} px ({f.low:.1f}-{f.high:.1f}), bias {bias:+.1f}")


def main(folder: Path, rows: slice = slice(TUNED_ON, None)) -> None:
    errors, seconds = [], []
    for row in read_columns(folder / "labels.csv", Columns({n: n for n in ("file", "boundaries")}))[
        rows
    ]:
        pixels = read_scan(folder / row["file"], Scale(6, 4)).pixels
        scan = Scan(pixels, Scale(_ASSUMED_MM[0], 1000 * _ASSUMED_MM[1] / len(pixels)))
        began = time.perf_counter()
        found = segment(scan)
        seconds.append(time.perf_counter() - began)
        errors.append(found - read_boundaries(folder / row["boundaries"], scan))
    for number, name in enumerate(BOUNDARIES):
        if name != "osrpe":  # it was not traced
            _report(name, [scan[number][np.isfinite(scan[number])] for scan in errors])
    print(f"{len(errors)} scans, the slowest in {max(seconds):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
