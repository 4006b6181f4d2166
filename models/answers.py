"""Record the finished bundle's known answers, which devices test themselves against."""

import msgspec
import numpy as np

from firmware_app import sample
from firmware_app.analysis.known_answers import answers
from firmware_app.inference.bundle import load_bundle
from firmware_app.inference.manifest import ANSWERS
from firmware_app.photo.reader import read_photo
from models.data import Sets
from models.shipping import ship


def fit(_sets: Sets, _rng: np.random.Generator) -> None:
    known = answers(read_photo(sample.PHOTOGRAPH), load_bundle())
    ship({ANSWERS: msgspec.json.format(msgspec.json.encode(known)) + b"\n"})
