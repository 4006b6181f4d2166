"""What can run the networks."""

from enum import Enum


class Runtime(str, Enum):
    ONNX = "onnx"
    LITERT = "litert"

    @property
    def ending(self) -> str:
        return ".onnx" if self is Runtime.ONNX else ".tflite"
