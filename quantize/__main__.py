"""Make the int8 bundle from the trained weights: `python -m quantize --data FOLDER`."""

import argparse
import importlib
from pathlib import Path

from firmware_app.analysis.glaucoma import GLAUCOMA_PX
from firmware_app.analysis.optic_disc import DISC_PX
from firmware_app.analysis.second_opinion import GRADER_PX
from firmware_app.analysis.survey import SURVEY_PX
from firmware_app.domain.errors import EyecampError
from firmware_app.inference.litert_network import LiteRtNetwork
from firmware_app.inference.onnx_network import OnnxNetwork
from firmware_app.photo.field import VIEW_PX
from models import training
from models.data import Sets
from models.shipping import ship
from quantize.export import to_onnx
from quantize.int8 import float_network, quantize
from quantize.parity import require_parity
from quantize.samples import network_inputs
from quantize.tflite import to_tflite

INPUT_PX = {
    "survey": SURVEY_PX,
    "disc": DISC_PX,
    "glaucoma": GLAUCOMA_PX,
    "lesions": VIEW_PX,
    "grader": GRADER_PX,
    "exudate_patches": VIEW_PX,
}


def float_models() -> dict[str, bytes]:
    return {
        name: to_onnx(
            training.load(name, importlib.import_module(f"models.{name}").network()), size
        )
        for name, size in INPUT_PX.items()
    }


def make_bundle(sets: Sets) -> None:
    """Ranges come from training photographs, and parity is checked on validation ones."""
    originals = float_models()
    floats = {name: float_network(content) for name, content in originals.items()}
    calibration, check = network_inputs(sets, "train", floats), network_inputs(sets, "val", floats)
    files = {}
    for name, original in originals.items():
        files[f"{name}.onnx"] = content = quantize(original, calibration[name])
        files[f"{name}.tflite"] = twin = to_tflite(content)
        networks = (OnnxNetwork(content), LiteRtNetwork(twin))
        drift = max(require_parity(name, floats[name], each, check[name]) for each in networks)
        print(f"{name}: {len(content) / 10**6:.2f} MB, drift {drift:.3f}", flush=True)
    ship(files)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m quantize", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds a folder for each set")
    try:
        make_bundle(Sets(parser.parse_args().data))
    except EyecampError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
