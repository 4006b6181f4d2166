"""Copy a set's test photographs through a simulated handheld camera, for `eyecamp evaluate`.

python -m benchmarks.simulated LABELS.csv FOLDER [--retakes]
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from firmware_app.evaluation.labels import Case, read_labels
from firmware_app.photo.field import find_field, whole_view
from firmware_app.photo.pixels import Rgb
from firmware_app.photo.reader import Photo, read_photo
from models import simulate
from models.data import each

_LABELS = ("dr_grade", "oedema_risk", "glaucoma")
_RETAKE_PX = 1400


def retaken(photo: Photo, rng: np.random.Generator) -> Rgb:
    """The same camera a moment later: a little moved, with other light, focus and noise."""
    rgb = whole_view(photo.rgb, find_field(photo.rgb), _RETAKE_PX).rgb
    centre = rng.normal(_RETAKE_PX / 2, 15, 2)
    matrix = simulate.pose(centre, _RETAKE_PX, rng.uniform(0.9, 0.96), rng.normal(0, 3), False)
    rgb = simulate.unevenly_lit(simulate.warped(rgb, matrix, _RETAKE_PX), rng)
    exposed = (rgb * rng.uniform(0.75, 1.1) * rng.normal(1, 0.02, 3)).clip(0, 255).astype(np.uint8)
    soft = Image.fromarray(exposed).filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.5)))
    return simulate.noisy(np.asarray(soft), rng.uniform(0.5, 2), rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--retakes", action="store_true", help="two mild copies of each instead")
    options = parser.parse_args()
    options.folder.mkdir()

    def copies(numbered: tuple[int, Case]) -> list[list[object]]:
        number, case = numbered
        photo, rng = read_photo(case.photo), np.random.default_rng([1, number])
        if options.retakes:  # each photograph stands for an eye; its side is never scored
            pictures, who = [retaken(photo, rng) for _ in range(2)], [number, "right"]
        else:
            pictures, who = [simulate.handheld(photo, rng).rgb], [case.patient, ""]
        rows: list[list[object]] = []
        for copy, rgb in enumerate(pictures):
            name = f"{number}-{copy}.jpg"
            Image.fromarray(rgb).save(options.folder / name, quality=95)
            rows.append([name, *who, *(case.values.get(label) for label in _LABELS)])
        return rows

    made = each(copies, enumerate(read_labels(options.labels, "test").cases))
    with (options.folder / "labels.csv").open("w", newline="") as table:
        writer = csv.writer(table)
        writer.writerow(["file", "patient", "eye", *_LABELS])
        writer.writerows(row for rows in made for row in rows)


if __name__ == "__main__":
    main()
