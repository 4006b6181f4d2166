"""A TFLite file, built a tensor and an operator at a time."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from firmware_app.photo.pixels import Array

_TYPES = {"int8": schema.TensorType.INT8, "int32": schema.TensorType.INT32}
Encoding = tuple[Array, Array]
"""Scales and zero points: one of each, or one a channel."""


class TfliteFile:
    """A TFLite graph as it grows. Tensors are known by number."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self._buffers, self._codes = [schema.BufferT()], list[int]()

    def tensor(
        self, shape: Any, encoding: Encoding | None, kind: str = "int8", axis: int = 0
    ) -> int:
        tensor = schema.TensorT(shape=list(shape), type=_TYPES[kind])
        if encoding:
            scale, zero = (np.ravel(part).tolist() for part in encoding)
            tensor.quantization = schema.QuantizationParametersT(
                scale=scale, zeroPoint=zero, quantizedDimension=axis
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def constant(self, values: Array, encoding: Encoding | None = None, axis: int = 0) -> int:
        number = self.tensor(values.shape, encoding, values.dtype.name, axis)
        self.graph.tensors[number].buffer = len(self._buffers)
        self._buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return number

    def shape(self, tensor: int) -> list[int]:
        return list(self.graph.tensors[tensor].shape)

    def encoding(self, tensor: int) -> Encoding:
        own = self.graph.tensors[tensor].quantization
        return np.array(own.scale), np.array(own.zeroPoint)

    def apply(self, code: int, inputs: list[int], output: int, options: Any = None) -> int:
        self._codes += [code] * (code not in self._codes)
        operator = schema.OperatorT(self._codes.index(code), inputs, [output])
        if options:
            kind = type(options).__name__.removesuffix("T")
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = options
        self.graph.operators.append(operator)
        return output

    def joined(self, parts: list[int]) -> int:
        """Along the channels. All have one encoding."""
        channels = sum(self.shape(part)[3] for part in parts)
        whole = self.tensor((*self.shape(parts[0])[:3], channels), self.encoding(parts[0]))
        return self.apply(
            schema.BuiltinOperator.CONCATENATION, parts, whole, schema.ConcatenationOptionsT(3)
        )

    def content(self) -> bytes:
        codes = [schema.OperatorCodeT(min(code, 127), builtinCode=code) for code in self._codes]
        model = schema.ModelT(3, codes, [self.graph], buffers=self._buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
