"""Restate an int8 ONNX network as a full-int8 TFLite file.

Quantizing twice would give two networks that disagree near every threshold. This keeps each
weight and scale, so only the runtimes' rounding differs.
"""

from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from firmware_app.domain.errors import ModelError
from firmware_app.inference.encoding import PIXEL_SCALE, PIXEL_ZERO
from firmware_app.photo.pixels import Array
from quantize.stem import FOLDED
from quantize.tflite_file import Encoding, TfliteFile

_Op, _Padding = schema.BuiltinOperator, schema.Padding
_FEW_CHANNELS = 16


class _Translation:
    """ONNX has each operator between a dequantization and a quantization, with channels first."""

    def __init__(self, model: onnx.ModelProto) -> None:
        graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
        self._file = TfliteFile()
        self._numbers = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self._shapes = {
            value.name: [side.dim_value for side in value.type.tensor_type.shape.dim]
            for value in (*graph.input, *graph.value_info)
        }
        self._makers = {node.output[0]: node for node in graph.node}
        self._takers = {name: node for node in graph.node for name in node.input}
        pixels = graph.input[0].name
        first = self._file.tensor(self._shapes[pixels], (np.array(PIXEL_SCALE), np.array(0)))
        self._tensors = {pixels: first}
        self._file.graph.inputs = [first]
        self._file.graph.outputs = [self._tensor(graph.output[0].name)]

    def content(self) -> bytes:
        return self._file.content()

    def _encoding(self, node: onnx.NodeProto) -> Encoding:
        scale, zero = (self._numbers[name] for name in node.input[1:])
        return scale, zero.astype(int) - PIXEL_ZERO * (zero.dtype == np.uint8)

    def _stored(self, name: str) -> tuple[Array, Encoding]:
        node = self._makers[name]
        values = self._numbers[node.input[0]]
        return (values ^ 128).view(np.int8) if values.dtype == np.uint8 else values, self._encoding(
            node
        )

    def _tensor(self, name: str) -> int:
        if name not in self._tensors:
            node = self._makers[name]
            if node.input[0] in self._numbers:
                self._tensors[name] = self._file.constant(*self._stored(name))
            elif node.op_type in ("QuantizeLinear", "DequantizeLinear", "Transpose"):
                self._tensors[name] = self._tensor(node.input[0])
            elif name == FOLDED:
                self._tensors[name] = self._folded(self._shapes[name])
            else:
                self._tensors[name] = self._operator(node)
        return self._tensors[name]

    def _folded(self, shape: list[int]) -> int:
        pixels = self._file.graph.inputs
        result = self._file.tensor(shape, self._file.encoding(pixels[0]))
        return self._file.apply(_Op.SPACE_TO_DEPTH, pixels, result, schema.SpaceToDepthOptionsT(2))

    def _operator(self, node: onnx.NodeProto) -> int:
        file, source = self._file, self._tensor(node.input[0])
        given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        one, channels, rows, columns = self._shapes[node.output[0]]
        encoding = self._encoding(self._takers[node.output[0]])
        result = file.tensor((one, rows, columns, channels), encoding)
        match node.op_type:
            case "Conv":
                return self._convolution(node, given, source, result)
            case "Add":
                both = [source, self._tensor(node.input[1])]
                return file.apply(_Op.ADD, both, result, schema.AddOptionsT())
            case "Mul":
                both = [source, self._tensor(node.input[1])]
                return file.apply(_Op.MUL, both, result, schema.MulOptionsT())
            case "Concat":
                parts = [self._recoded(self._tensor(name), encoding) for name in node.input]
                return file.apply(_Op.CONCATENATION, parts, result, schema.ConcatenationOptionsT(3))
            case "Resize":
                # Doubling, in operators that XNNPACK has, so that it plans the memory of it all.
                options = schema.DepthToSpaceOptionsT(2)
                return file.apply(_Op.DEPTH_TO_SPACE, [file.joined([source] * 4)], result, options)
            case "GlobalAveragePool":
                axes = file.constant(np.array([1, 2], np.int32))
                return file.apply(_Op.MEAN, [source, axes], result, schema.ReducerOptionsT(True))
            case "MaxPool":  # always after a ReLU, so padding with zero changes no maximum
                source, padding = self._padded(source, given)
                options = schema.Pool2DOptionsT(padding, *given["strides"], *given["kernel_shape"])
                return file.apply(_Op.MAX_POOL_2D, [source], result, options)
        raise ModelError(f"TFLite files cannot be made with the operator {node.op_type}.")

    def _convolution(self, node: onnx.NodeProto, given: Any, source: int, result: int) -> int:
        file, taps = self._file, given["kernel_shape"][0]
        is_thin = taps > 1 == given["strides"][0] and file.shape(source)[3] <= _FEW_CHANNELS
        source, padding = self._padded(source, given, explicitly=is_thin)
        weights, encoding = self._stored(node.input[1])
        bias = np.zeros(len(weights), np.int32)
        if len(node.input) > 2:
            bias = self._stored(node.input[2])[0]
        biases = file.constant(bias, (encoding[0] * file.encoding(source)[0], 0 * bias))
        if is_thin:
            source = self._side_by_side(source, taps)
            weights = weights.transpose(0, 3, 1, 2).reshape(len(weights), -1, taps, 1)
        if given.get("group", 1) == 1:
            kernel = file.constant(weights.transpose(0, 2, 3, 1), encoding)
            options = schema.Conv2DOptionsT(padding, *given["strides"])
            return file.apply(_Op.CONV_2D, [source, kernel, biases], result, options)
        kernel = file.constant(weights.transpose(1, 2, 3, 0), encoding, axis=3)
        options = schema.DepthwiseConv2DOptionsT(padding, *given["strides"], 1)
        return file.apply(_Op.DEPTHWISE_CONV_2D, [source, kernel, biases], result, options)

    def _side_by_side(self, source: int, taps: int) -> int:
        """A row's taps as channels. XNNPACK's pointer for each tap would outweigh the picture."""
        file = self._file
        shape = np.subtract(file.shape(source), (0, 0, taps - 1, 0), dtype=np.int32)
        shifted = []
        for tap in range(taps):
            bounds = [file.constant(np.array([0, 0, tap, 0], np.int32)), file.constant(shape)]
            part = file.tensor(shape.tolist(), file.encoding(source))
            shifted.append(file.apply(_Op.SLICE, [source, *bounds], part))
        return file.joined(shifted)

    def _padded(self, source: int, given: Any, explicitly: bool = False) -> tuple[int, int]:
        """With a stride, TFLite's own padding is lopsided where PyTorch's is even."""
        file, (pad, _, after, _) = self._file, given["pads"]
        if not pad:
            return source, _Padding.VALID
        if given["strides"][0] == 1 and given["kernel_shape"][0] == 2 * pad + 1 and not explicitly:
            return source, _Padding.SAME
        margins = np.array([[0, 0], [pad, after], [pad, after], [0, 0]], np.int32)
        larger = file.tensor(
            (file.shape(source) + margins.sum(axis=1)).tolist(), file.encoding(source)
        )
        return file.apply(_Op.PAD, [source, file.constant(margins)], larger), _Padding.VALID

    def _recoded(self, source: int, encoding: Encoding) -> int:
        result = self._file.tensor(self._file.shape(source), encoding)
        return self._file.apply(_Op.QUANTIZE, [source], result)


def to_tflite(int8_onnx: bytes) -> bytes:
    return _Translation(onnx.load_from_string(int8_onnx)).content()
