"""Rebuild a pack's network as two ONNX graphs, with the pack's own int8 weights.

They are apart so that the reader can skip the white above each column, and batch lines of unequal length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from dd_agents.extraction.ocr.engines.traineddata import Matrix, Network

_ONNX_GATE_ORDER = (1, 3, 2, 0)  # input, output, forget, cell


class Graph:
    """An ONNX graph, built node by node."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], outputs: int = 1, **attributes: Any) -> list[str]:
        names = [f"node{len(self.nodes)}_{index}" for index in range(outputs)]
        named = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, named, names, **attributes))
        return names

    def keep(self, operator: str, source: str, name: str, **attributes: Any) -> None:
        """Add a node whose output has a name that others already use."""
        self.nodes.append(helper.make_node(operator, [source], [name], **attributes))

    def product(self, source: str, values: NDArray[np.int8], scales: NDArray[np.float32], bias: NDArray[Any]) -> str:
        """Add a multiplication by a matrix of integers, which has a scale for each column."""
        zero = unsigned(np.zeros(len(scales), np.int8))
        inputs = source, unsigned(values), scales, zero, bias
        return self.add("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")[0]

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def lstm(self, gates: list[Matrix], steps: str, *rest: str, direction: str = "forward") -> list[str]:
        """Add an LSTM. Returns the names of all its outputs and of its two last states.

        `rest` names the lengths and the two starting states.
        """
        size = len(gates[0].scales)
        joined = Matrix(
            np.concatenate([gates[i].values for i in _ONNX_GATE_ORDER]),
            np.concatenate([gates[i].scales for i in _ONNX_GATE_ORDER]),
        )
        weights = unsigned(joined.values.T[None, :-1])
        bias = np.concatenate([joined.real[:, -1], np.zeros(4 * size, np.float32)])[None]
        scaling = (joined.scales[None], unsigned(np.zeros((1, 4 * size), np.int8)))
        lengths, hidden, memory = (*rest, "", "", "")[:3]
        inputs: list[str | NDArray[Any]] = [steps, weights[:, :-size], weights[:, -size:], bias]
        inputs += [lengths, hidden, memory, "", *scaling, *scaling]
        return self.add(
            "DynamicQuantizeLSTM",
            *inputs,
            outputs=3,
            domain="com.microsoft",
            hidden_size=size,
            direction=direction,
        )

    def serialise(self, inputs: list[str], outputs: list[str]) -> bytes:
        kinds = {"lengths": TensorProto.INT32, "patches": TensorProto.UINT8}
        graph = helper.make_graph(
            self.nodes,
            "tesseract",
            [helper.make_tensor_value_info(name, kinds.get(name, TensorProto.FLOAT), None) for name in inputs],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def unsigned(values: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Shift weights to be unsigned. Signed ones would saturate on x86 processors that lack VNNI."""
    return (values.astype(np.int16) + 128).astype(np.uint8)


def columns_graph(network: Network) -> bytes:
    """Patches of ink and the states above them, to the states at the foot of each column.

    A patch is the 5 by 5 pixels that one cell's nine convolutions see. They come shaped (25, rows, columns), from 0 for
    paper to 255. As one product of matrices, convolving takes half the time that the runtime's own operator does.
    """
    graph = Graph()
    weights = network.convolution.real
    # The kernel is stored x-major. The network takes paper as 1 and ink as -1.
    taps = [5 * (y + dy) + x + dx for dx in range(3) for dy in range(3) for y in range(3) for x in range(3)]
    seen = graph.add("Gather", *graph.add("Cast", "patches", to=TensorProto.FLOAT), np.array(taps))
    seen = graph.add("Reshape", *seen, np.array([9, -1]))
    convolved = graph.add("MatMul", weights[:, :-1] * np.float32(-2 / 255), *seen)
    convolved = graph.add("Reshape", *convolved, np.array([len(weights), 9, -1]))
    # The bias and the tanh that Tesseract applies before pooling give the same after it, on a ninth of the values.
    pooled = graph.add("ReduceMax", *convolved, axes=[1], keepdims=0)
    cells = graph.add("Tanh", *graph.add("Add", *pooled, weights.sum(axis=1, keepdims=True)))
    shape = graph.add("Concat", *graph.add("Shape", "patches", start=1), np.array([len(weights)]), axis=0)
    [steps] = graph.add("Reshape", *graph.add("Transpose", *cells), *shape)
    _, *states = graph.lstm(network.lstms[0], steps, "", "hidden", "memory")
    return graph.serialise(["patches", "hidden", "memory"], states)


def lines_graph(network: Network) -> bytes:
    """Column states shaped (columns, lines, size), to the probability of each output at each column."""
    graph = Graph()
    steps = "columns"
    for gates, direction in zip(network.lstms[1:], ("forward", "reverse", "forward"), strict=True):
        [steps] = graph.add("Squeeze", graph.lstm(gates, steps, "lengths", direction=direction)[0], np.array([1]))
    output = network.output
    scores = graph.product(steps, output.values.T[:-1], output.scales, output.real[:, -1])
    return graph.serialise(["columns", "lengths"], graph.add("Softmax", scores, axis=-1))
