"""Write a trained network as float ONNX, with channels last at both ends."""

import io
import warnings

import torch
from torch import Tensor, nn


class _ChannelsLast(nn.Module):
    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.net(pixels.permute(0, 3, 1, 2))
        return logits.permute(0, 2, 3, 1)


def to_onnx(net: nn.Module, size: int) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", torch.jit.TracerWarning)  # type: ignore[attr-defined]
        # The tracing exporter, unlike the newer one, records no source paths in the file.
        torch.onnx.export(
            _ChannelsLast(net).eval(),
            (torch.zeros(1, size, size, 3),),
            content,  # type: ignore[arg-type]
            input_names=["pixels"],
            output_names=["logits"],
            opset_version=17,
            dynamo=False,
        )
    return content.getvalue()
