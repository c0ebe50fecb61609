"""Rebuild a pack's network as three ONNX graphs, with the pack's own int8 weights.

They are apart so that the reader can skip the white above each column, and batch lines of unequal length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from dd_agents.extraction.ocr.traineddata import Matrix, Network

_ONNX_GATE_ORDER = (1, 3, 2, 0)  # input, output, forget, cell


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], outputs: int = 1, **attributes: Any) -> list[str]:
        names = [f"node{len(self._nodes)}_{index}" for index in range(outputs)]
        named = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, named, names, **attributes))
        return names

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def lstm(self, gates: list[Matrix], steps: str, *rest: str, direction: str = "forward") -> list[str]:
        """`rest` names the lengths and the two starting states. Returns every output, then the two last states."""
        size = len(gates[0].scales)
        joined = Matrix(
            np.concatenate([gates[i].values for i in _ONNX_GATE_ORDER]),
            np.concatenate([gates[i].scales for i in _ONNX_GATE_ORDER]),
        )
        weights = _unsigned(joined.values.T[None, :-1])
        bias = np.concatenate([joined.real[:, -1], np.zeros(4 * size, np.float32)])[None]
        scaling = (joined.scales[None], _unsigned(np.zeros((1, 4 * size), np.int8)))
        optional = (*rest, "", "", "", "")[:4]
        return self.add(
            "DynamicQuantizeLSTM",
            *(steps, weights[:, :-size], weights[:, -size:], bias, *optional, *scaling, *scaling),
            outputs=3,
            domain="com.microsoft",
            hidden_size=size,
            direction=direction,
        )

    def serialise(self, inputs: list[str], outputs: list[str]) -> bytes:
        kinds = {"lengths": TensorProto.INT32}
        graph = helper.make_graph(
            self._nodes,
            "tesseract",
            [helper.make_tensor_value_info(name, kinds.get(name, TensorProto.FLOAT), None) for name in inputs],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def _unsigned(values: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Signed weights would saturate on x86 processors that lack VNNI."""
    return (values.astype(np.int16) + 128).astype(np.uint8)


def cells_graph(network: Network) -> bytes:
    """Ink from 0 to 255, shaped (1, 1, height + 2, 3 * columns + 2), to features shaped (columns, rows, 16)."""
    graph = _Graph()
    weights = network.convolution.real
    kernel = weights[:, :-1].reshape(-1, 1, 3, 3).transpose(0, 1, 3, 2)
    # The network takes paper as 1 and ink as -1.
    convolved = graph.add("Conv", "ink", kernel * np.float32(-2 / 255), weights.sum(axis=1))
    # The tanh that Tesseract applies before pooling gives the same after it, on a ninth of the values.
    pooled = graph.add("MaxPool", *convolved, kernel_shape=[3, 3], strides=[3, 3])
    flat = graph.add("Squeeze", *pooled, np.array([0]))
    return graph.serialise(["ink"], graph.add("Transpose", *flat, perm=[2, 1, 0]))


def columns_graph(network: Network) -> bytes:
    """Features shaped (rows, columns, 16) and the states above them, to the states at the foot of each column."""
    graph = _Graph()
    _, *states = graph.lstm(network.lstms[0], *graph.add("Tanh", "cells"), "", "hidden", "memory")
    return graph.serialise(["cells", "hidden", "memory"], states)


def lines_graph(network: Network) -> bytes:
    """Column states shaped (columns, lines, size), to the probability of each output at each column."""
    graph = _Graph()
    steps = "columns"
    for gates, direction in zip(network.lstms[1:], ("forward", "reverse", "forward"), strict=True):
        [steps] = graph.add("Squeeze", graph.lstm(gates, steps, "lengths", direction=direction)[0], np.array([1]))
    output = network.output
    zero = _unsigned(np.zeros(len(output.scales), np.int8))
    scores = graph.add(
        "DynamicQuantizeMatMul",
        *(steps, _unsigned(output.values.T[:-1]), output.scales, zero, output.real[:, -1]),
        domain="com.microsoft",
    )
    return graph.serialise(["columns", "lengths"], graph.add("Softmax", *scores, axis=-1))
