"""What an analysis is measured against."""

import io
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from firmware_app.bench.timing import Cost, cost_of

PAPER_UNET = Path(__file__).with_name("paper_unet.onnx")
PAPER_UNET_PX = 512


def plain_decode(content: bytes) -> Cost:
    return cost_of(lambda: Image.open(io.BytesIO(content)).load())


def paper_unet() -> Cost:
    from firmware_app.inference.onnx_network import OnnxNetwork

    planes = np.ones((3, PAPER_UNET_PX, PAPER_UNET_PX), np.float32)
    return cost_of(partial(OnnxNetwork(PAPER_UNET.read_bytes()), planes), 3)
