"""What the two networks share: their kind of layer, and the way into an ONNX file of eight-bit integers."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from torch import nn

from dd_agents.extraction.ocr.engines.graphs import unsigned


def layer(inputs: int, outputs: int, kernel: tuple[int, int], **options: tuple[int, int]) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, bias=False, **options), nn.BatchNorm2d(outputs), nn.ReLU())


class Export:
    """An ONNX graph whose input is "ink", built node by node."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, name: str = "", **attributes: object) -> str:
        name = name or f"n{len(self._nodes)}"
        names = [one if isinstance(one, str) else f"{name}_{index}" for index, one in enumerate(inputs)]
        given = zip(inputs, names, strict=True)
        self._constants += [numpy_helper.from_array(one, own) for one, own in given if one is not own]
        self._nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def convolve(self, source: str, conv: nn.Conv2d) -> str:
        weights = conv.weight.detach().numpy(), conv.bias.detach().numpy()
        return self.add("Conv", source, *weights, strides=conv.stride, pads=conv.padding * 2, dilations=conv.dilation)

    def activate(self, source: str, each: nn.Sequential) -> str:
        """Add a `layer`, with its normalisation folded into its convolution."""
        return self.add("Relu", self.convolve(source, nn.utils.fuse_conv_bn_eval(each[0], each[1])))

    def save(self, path: Path, outputs: list[str], lines: list[np.ndarray], exact: Iterable[str] = ()) -> None:
        """`lines` show how large each layer's results get. The nodes in `exact` stay in floats."""
        ink = helper.make_tensor_value_info("ink", TensorProto.FLOAT, [1, 1, len(lines[0]), "width"])
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "reader", [ink], results, self._constants)
        quantization.quantize_static(
            helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
            path,
            _Samples(lines),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Relu"],
            nodes_to_exclude=list(exact),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
        )
        model = onnx.load(path)
        for one in model.graph.initializer:
            if one.data_type == TensorProto.INT8:  # the weights, and their zeros
                one.CopyFrom(numpy_helper.from_array(unsigned(numpy_helper.to_array(one)), one.name))
        onnx.save(model, path)


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, lines: list[np.ndarray]) -> None:
        self._inputs = ({"ink": line[None, None] / np.float32(255)} for line in lines)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)
