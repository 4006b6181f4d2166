"""Check a bundle's files, and that this processor gets its known answers."""

from pathlib import Path

import msgspec

from firmware_app import sample
from firmware_app.analysis.known_answers import wrong_answers
from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.bundle import Bundle, load_bundle
from firmware_app.inference.manifest import ANSWERS, checked, read_manifest
from firmware_app.photo.reader import read_photo


def self_test(folder: Path, runtime: Runtime, loaded: Bundle | None = None) -> None:
    """`loaded` saves the memory of a second copy."""
    for name in read_manifest(folder).sha256:
        checked(folder, name)
    try:
        known = msgspec.json.decode(checked(folder, ANSWERS), type=dict[str, float])
        bundle = loaded or load_bundle(folder, runtime)
        wrong = wrong_answers(read_photo(sample.PHOTOGRAPH), bundle, known)
    except ModelError:
        raise
    except Exception as error:  # each runtime has its own, for a network that does not fit
        raise ModelError(f"The models do not run ({type(error).__name__}).") from error
    if wrong:
        raise ModelError(f"Under {runtime.value} the models give a wrong answer ({wrong[0]}).")
