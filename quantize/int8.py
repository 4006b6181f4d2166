"""Turn a float ONNX network into one that takes uint8 pixels and computes in int8."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from firmware_app.inference.encoding import PIXEL_SCALE, PIXEL_ZERO, Network
from firmware_app.inference.onnx_network import OnnxNetwork
from firmware_app.photo.pixels import Array, Rgb
from quantize.stem import fold_stem

LOGIT_RANGE = 12.0  # past this a probability no longer changes; clipping leaves finer steps


def _as_float(picture: Rgb) -> Array:
    return (picture.astype(np.float32) - PIXEL_ZERO) * PIXEL_SCALE


def float_network(float_model: bytes) -> Network:
    network = OnnxNetwork(float_model)
    return lambda picture: network(_as_float(picture))


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, pictures: Sequence[Rgb]) -> None:
        self._feeds = ({name: _as_float(picture)[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def _encoding(scale: float) -> list[dict[str, Array]]:
    return [{"scale": np.array(scale, np.float32), "zero_point": np.array(PIXEL_ZERO, np.uint8)}]


def quantize(float_model: bytes, pictures: Sequence[Rgb]) -> bytes:
    """Static per-channel quantization, with activation ranges taken from `pictures`."""
    model = onnx.load_from_string(float_model)
    graph = model.graph
    pixels, logits = graph.input[0].name, graph.output[0].name
    (first,) = (node for node in graph.node if pixels in node.input)  # both ends only transpose
    fixed = {
        first.output[0]: _encoding(PIXEL_SCALE),
        graph.node[-1].input[0]: _encoding(LOGIT_RANGE / 128),
        logits: _encoding(LOGIT_RANGE / 128),
    }
    with tempfile.TemporaryDirectory() as folder:
        prepared, target = Path(folder) / "float.onnx", Path(folder) / "int8.onnx"
        quantization.quant_pre_process(model, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            target,
            _Calibration(pixels, pictures),
            quant_format=quantization.QuantFormat.QDQ,
            per_channel=True,
            reduce_range=True,  # with 8-bit weights, x86 processors without VNNI overflow
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"TensorQuantOverrides": fixed, "CalibMovingAverage": True},
        )
        model = onnx.load(target)
    _take_pixels(model.graph)
    fold_stem(model.graph)
    content: bytes = model.SerializeToString()
    return content


def _take_pixels(graph: onnx.GraphProto) -> None:
    """Drop the first quantization: its result is the pixels themselves."""
    (transpose,) = (node for node in graph.node if graph.input[0].name in node.input)
    (first,) = (node for node in graph.node if transpose.output[0] in node.input)
    transpose.output[0] = first.output[0]
    graph.node.remove(first)
    graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    del graph.value_info[:]
