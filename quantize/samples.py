"""Real inputs for each network, caught as photographs pass through the float pipeline."""

from collections.abc import Mapping

from firmware_app.analysis.glaucoma import appearance
from firmware_app.analysis.pipeline import measure
from firmware_app.inference.bundle import Networks
from firmware_app.inference.encoding import Network
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.reader import read_photo
from models.data import Sets, Split

PER_SET = 8
_SETS = ("idrid-lesions", "idrid-grades", "odir", "hygd", "drishti", "hard-captures")


def network_inputs(sets: Sets, split: Split, floats: Mapping[str, Network]) -> dict[str, list[Rgb]]:
    caught: dict[str, list[Rgb]] = {name: [] for name in floats}

    def catching(name: str) -> Network:
        def run(picture: Rgb) -> Array:
            caught[name].append(picture)
            return floats[name](picture)

        return run

    networks = Networks(**{name: catching(name) for name in floats})
    for name in _SETS:
        cases = sets.cases(name, split)
        for case in cases[:: max(1, len(cases) // PER_SET)][:PER_SET]:
            measured = measure(read_photo(case.photo), networks)
            if measured.disc:
                appearance(measured.disc, networks.glaucoma)
    return caught | {"exudate_patches": caught["lesions"][: 2 * PER_SET]}
