"""Rewrite PP-OCR's line model to multiply in eight-bit integers, which takes less than half the time.

Most of its work is in blocks of a 1 by 1 convolution, a GELU and another such convolution, and in its last product.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

from dd_agents.extraction.ocr.engines.graphs import Graph
from dd_agents.extraction.ocr.engines.runtime import Session, as_three_channels

_BLOCK = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]  # the GELU is spelt out in five steps
_HEAD = ["MatMul", "Add", "Softmax"]
_CHANNELS_LAST, _CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
_LARGEST_WEIGHT = 127
_SAMPLE_TEXT, _SAMPLE_SHAPE, _SAMPLE_ORIGIN = "Total due: $1,234.56 (Clause 7.8) by MAY 2090", (48, 900), (8, 36)


def quantised(path: Path) -> bytes:
    """The model with those parts in integers. Their inputs are scaled anew for each line.

    Rounded weights shift each result a little. Taking off the shift that a sample line shows halves the error.
    """
    model = onnx.load(path)
    stored = {one.name: numpy_helper.to_array(one) for one in model.graph.initializer}
    nodes = _without_identities(model.graph)
    kinds = [node.op_type for node in nodes]
    means = _mean_inputs(model, [node for node in nodes[1:] if node.op_type in ("Conv", "MatMul")])
    graph = Graph()

    def product(source: str, multiply: onnx.NodeProto, add: onnx.NodeProto) -> str:
        weights = stored[multiply.input[1]]
        matrix = weights[:, :, 0, 0].T if multiply.op_type == "Conv" else weights
        values, scales = _in_eight_bits(matrix)
        shift = means[multiply.input[0]] @ (values * scales - matrix)
        return graph.product(source, values, scales, stored[add.input[1]].ravel() - shift)

    place = 0
    while place < len(nodes):
        if kinds[place : place + len(_BLOCK)] == _BLOCK:
            widen, bias, *_, narrow, last = part = nodes[place : place + len(_BLOCK)]
            [steps] = graph.add("Transpose", widen.input[0], perm=_CHANNELS_LAST)
            [steps] = graph.add("FastGelu", product(steps, widen, bias), domain="com.microsoft")
            graph.keep("Transpose", product(steps, narrow, last), last.output[0], perm=_CHANNELS_FIRST)
        elif kinds[place:] == _HEAD:
            multiply, bias, last = part = nodes[place:]
            graph.keep("Softmax", product(multiply.input[0], multiply, bias), last.output[0], axis=2)
        else:
            part = nodes[place : place + 1]
            graph.nodes += part
        place += len(part)
    used = {name for node in graph.nodes for name in node.input}
    constants = [one for one in model.graph.initializer if one.name in used] + graph.constants
    model.graph.CopyFrom(onnx.helper.make_graph(graph.nodes, "lines", model.graph.input, model.graph.output, constants))
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return bytes(model.SerializeToString())


def _without_identities(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The nodes that do something, joined to each other."""
    same: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            same[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


def _mean_inputs(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> dict[str, NDArray[np.float32]]:
    """The mean of each channel that goes into these nodes, by the name of the input."""
    channel_axes = {node.input[0]: 1 if node.op_type == "Conv" else -1 for node in nodes}
    sample = np.full(_SAMPLE_SHAPE, 255, np.uint8)
    cv2.putText(sample, _SAMPLE_TEXT, _SAMPLE_ORIGIN, cv2.FONT_HERSHEY_SIMPLEX, 1.1, 0, 2, cv2.LINE_AA)
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, channel_axes))
    _, *inputs = Session(probe.SerializeToString(), keeps_memory=False).run(x=as_three_channels(sample))
    return {
        name: np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1).mean(axis=1)
        for (name, axis), values in zip(channel_axes.items(), inputs, strict=True)
    }


def _in_eight_bits(matrix: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The values, and the scale of each column."""
    scales = np.abs(matrix).max(axis=0).clip(min=np.finfo(np.float32).tiny) / np.float32(_LARGEST_WEIGHT)
    return np.rint(matrix / scales).astype(np.int8), scales
