"""Train one model: `python -m models NAME --data FOLDER`."""

import argparse
import importlib
from pathlib import Path

import cv2
import numpy as np
import torch

from firmware_app.domain.errors import EyecampError
from models.data import Sets

MINUTES = {
    "grader": 32.0,
    "lesions": 24.0,
    "vessels": 3.0,
    "survey": 16.0,
    "disc": 13.0,
    "glaucoma": 6.0,
    "exudate_patches": 1.5,
}
"""The networks in the order that they depend on each other, with the shipped training times."""
FITS = ("deepdrid", "microaneurysms", "scores", "answers", "beliefs")
"""Steps without a network: one set's table, and what is fitted to the int8 networks."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models", description=__doc__)
    parser.add_argument("name", choices=[*MINUTES, *FITS])
    parser.add_argument("--data", type=Path, required=True, help="holds a folder for each set")
    parser.add_argument("--minutes", type=float, help="how long to train a network")
    parser.add_argument("--resume", action="store_true", help="start from the saved weights")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    cv2.setNumThreads(1)
    recipe = importlib.import_module(f"models.{options.name}")
    sets, rng = Sets(options.data), np.random.default_rng(options.seed)
    try:
        if options.name in FITS:
            recipe.fit(sets, rng)
        else:
            recipe.train(sets, options.minutes or MINUTES[options.name], options.resume, rng)
    except EyecampError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
