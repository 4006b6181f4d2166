"""Run a full-int8 TFLite network with LiteRT."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from firmware_app.inference.encoding import PIXEL_ZERO
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.terminal import libraries_hushed


class LiteRtNetwork:
    """For one thread at a time."""

    def __init__(self, content: bytes, threads: int = 1) -> None:
        with libraries_hushed():
            self._interpreter = Interpreter(model_content=content, num_threads=threads)
            self._interpreter.allocate_tensors()
        (given,), (result,) = (
            self._interpreter.get_input_details(),
            self._interpreter.get_output_details(),
        )
        self._input, self._output = given["index"], result["index"]
        self._scale, self._zero = result["quantization"]

    def __call__(self, picture: Rgb) -> Array:
        self._interpreter.set_tensor(self._input, (picture ^ PIXEL_ZERO).view(np.int8)[None])
        self._interpreter.invoke()
        steps = self._interpreter.get_tensor(self._output)[0]
        logits: Array = np.subtract(steps, self._zero, dtype=np.float32)
        logits *= self._scale
        return logits
