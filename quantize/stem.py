"""Fold each 2x2 block of pixels into twelve channels, ahead of a ResNet's first layer.

Both runtimes keep a pointer for every tap of every output, which for 7x7 taps at 1,024 px is
100 MB. Folded, there are 4x4 taps, and the results are the same to the bit.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

FOLDED = "folded"


def fold_stem(graph: onnx.GraphProto) -> None:
    """`graph` is in int8, and takes pixels with channels last."""
    stem = next(node for node in graph.node if node.op_type == "Conv")
    given = {each.name: each.ints for each in stem.attribute}
    if [*given["kernel_shape"], *given["strides"]] != [7, 7, 2, 2]:
        return
    given["kernel_shape"][:], given["strides"][:], given["pads"][:] = (4, 4), (1, 1), (2, 2, 1, 1)
    (name,) = (node.input[0] for node in graph.node if node.output[0] == stem.input[1])
    (weights,) = (each for each in graph.initializer if each.name == name)
    taps = np.pad(numpy_helper.to_array(weights), [(0, 0), (0, 0), (1, 0), (1, 0)])
    taps = taps.reshape(-1, 3, 4, 2, 4, 2).transpose(0, 3, 5, 1, 2, 4).reshape(-1, 12, 4, 4)
    weights.CopyFrom(numpy_helper.from_array(taps, name))

    pixels = graph.input[0]
    half = pixels.type.tensor_type.shape.dim[1].dim_value // 2
    for name, shape in (("pairs_shape", (half, 2, half, 6)), ("folded_shape", (1, half, half, 12))):
        graph.initializer.append(numpy_helper.from_array(np.array(shape), name))
    (first,) = (node for node in graph.node if pixels.name in node.input)
    first.input[0] = FOLDED
    graph.node.insert(0, helper.make_node("Reshape", ["blocks", "folded_shape"], [FOLDED]))
    graph.node.insert(0, helper.make_node("Transpose", ["pairs"], ["blocks"], perm=(0, 2, 1, 3)))
    graph.node.insert(0, helper.make_node("Reshape", [pixels.name, "pairs_shape"], ["pairs"]))
