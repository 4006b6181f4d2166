"""Write `eyecamp bench`'s baseline: `python -m quantize.paper_unet`.

It is the disc paper's float U-Net at its published size. Its weights are not public, and time
does not depend on them, so the file holds only their shapes.
"""

import math

import numpy as np
import onnx
from onnx import helper, numpy_helper

from firmware_app.bench.baselines import PAPER_UNET, PAPER_UNET_PX

_WIDTHS = (16, 32, 64, 128, 256, 512, 1024)


def paper_unet() -> bytes:
    nodes: list[onnx.NodeProto] = []
    shapes: list[onnx.TensorProto] = []

    def node(kind: str, *inputs: str, **given: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [name := f"n{len(nodes)}"], **given))  # type: ignore[arg-type]
        return name

    def weights(*shape: int) -> str:
        shapes.append(numpy_helper.from_array(np.array(shape), f"s{len(shapes)}"))
        value = numpy_helper.from_array(np.array([1 / math.prod(shape[1:])], np.float32))
        return node("ConstantOfShape", shapes[-1].name, value=value)

    def block(x: str, inputs: int, width: int) -> str:
        for each in (inputs, width):
            x = node("Relu", node("Conv", x, weights(width, each, 3, 3), pads=[1] * 4))
        return x

    levels = [block("pixels", 3, _WIDTHS[0])]
    for width in _WIDTHS[1:]:
        pooled = node("MaxPool", levels[-1], kernel_shape=[2, 2], strides=[2, 2])
        levels.append(block(pooled, width // 2, width))
    x = levels.pop()
    for width in _WIDTHS[-2::-1]:
        larger = node("ConvTranspose", x, weights(2 * width, width, 2, 2), strides=[2, 2])
        x = block(node("Concat", larger, levels.pop(), axis=1), 2 * width, width)
    disc = node("Sigmoid", node("Conv", x, weights(1, _WIDTHS[0], 1, 1)))
    ends = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, (1, n, *[PAPER_UNET_PX] * 2))]
        for name, n in (("pixels", 3), (disc, 1))
    )
    graph = helper.make_graph(nodes, "unet", next(ends), next(ends), shapes)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    content: bytes = model.SerializeToString()
    return content


if __name__ == "__main__":
    PAPER_UNET.write_bytes(paper_unet())
