"""Run a network with ONNX Runtime."""

import numpy as np
import onnxruntime

from firmware_app.photo.pixels import Array, Rgb


class OnnxNetwork:
    """One thread a network: photographs run side by side instead, which wastes nothing."""

    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, picture: Rgb) -> Array:
        logits: Array = self._session.run(None, {self._input: np.asarray(picture)[None]})[0][0]
        return logits
