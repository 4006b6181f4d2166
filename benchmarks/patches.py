"""The shipped exudate CNN's error on balanced test patches: `python -m benchmarks.patches DATA`."""

import sys
from pathlib import Path

import numpy as np

from firmware_app import statistics
from firmware_app.analysis.exudates import PATCH_PX, Patch
from firmware_app.evaluation.labels import read_labels
from firmware_app.inference.encoding import Network
from firmware_app.photo.field import VIEW_PX
from firmware_app.photo.pixels import Array
from models.exudate_patches import balanced_patches
from models.shipping import shipped_network

_ACROSS = VIEW_PX // PATCH_PX


def classes(patches: Array, network: Network) -> Array:
    """The network takes a whole field, so the patches are laid side by side in one."""
    tiles = np.resize(patches, (_ACROSS, _ACROSS, PATCH_PX, PATCH_PX, 3))
    mosaic = tiles.swapaxes(1, 2).reshape(_ACROSS * PATCH_PX, _ACROSS * PATCH_PX, 3)
    margin = (0, VIEW_PX - len(mosaic))
    logits = network(np.pad(mosaic, (margin, margin, (0, 0))))[:: PATCH_PX // 2, :: PATCH_PX // 2]
    given: Array = logits[:_ACROSS, :_ACROSS].argmax(axis=2).ravel()[: len(patches)]
    return given


def main(data: Path) -> None:
    network, rng = shipped_network("exudate_patches"), np.random.default_rng(0)
    cases = read_labels(data / "idrid-lesions/labels.csv", "test").cases
    counts = []
    for case in cases:
        patches, truth = balanced_patches([case], 0, rng)
        given = classes(patches, network)
        exudate = (given == Patch.EXUDATE) != (truth == Patch.EXUDATE)
        counts.append([len(truth), (given != truth).sum(), exudate.sum()])
    sizes, *errors = np.array(counts).T
    for name, wrong in zip(("Four classes", "Exudate or not"), errors, strict=True):

        def rate(rows: Array, wrong: Array = wrong) -> float:
            return float(wrong[rows].sum() / sizes[rows].sum())

        people = [case.patient for case in cases]
        print(statistics.bootstrap(name, rate, people, f"{sizes.sum()} patches"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
