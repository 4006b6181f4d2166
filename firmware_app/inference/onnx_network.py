"""Run a network with ONNX Runtime, on a Jetson's GPU where there is one."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from platformdirs import user_cache_path

from firmware_app.photo.pixels import Array, Rgb


def providers(available: Sequence[str]) -> list[tuple[str, dict[str, object]]]:
    """Best first. Some builds offer others, one of which calls a cloud service."""
    engines = str(user_cache_path("eyecamp"))  # building them takes minutes
    wanted: dict[str, dict[str, object]] = {
        "TensorrtExecutionProvider": {
            "trt_int8_enable": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": engines,
        },
        "CUDAExecutionProvider": {},
        "CPUExecutionProvider": {},
    }
    return [(name, options) for name, options in wanted.items() if name in available]


class OnnxNetwork:
    def __init__(self, content: bytes, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would hold a second copy of the working memory
        chosen = providers(onnxruntime.get_available_providers())
        self._session = onnxruntime.InferenceSession(content, options, chosen)
        self._input = self._session.get_inputs()[0].name

    def __call__(self, picture: Rgb) -> Array:
        logits: Array = self._session.run(None, {self._input: np.asarray(picture)[None]})[0][0]
        return logits
