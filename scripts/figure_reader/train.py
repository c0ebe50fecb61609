"""Train the figure reader on invented lines, and write its weights. It needs PyTorch, which the product does not.

    python scripts/figure_reader/train.py FONT_FOLDER

docs/research/ocr.md names the fonts.
"""

import argparse
import random
from pathlib import Path

import lines
import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from dd_agents.extraction.ocr.engines.figures import ALPHABET, HEIGHT, STATES, WEIGHTS

BATCH, CHANNELS, DILATIONS = 16, 96, (1, 2, 4)
OFFICE_FONTS = ("Liberation", "NimbusRoman", "NimbusSans-", "Carlito", "Caladea")  # shaped as most documents' are


def layer(inputs: int, outputs: int, kernel: tuple[int, int], **options: tuple[int, int]) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, bias=False, **options), nn.BatchNorm2d(outputs), nn.ReLU())


class Network(nn.Module):
    """Three convolutions make each step's column into a vector, and three more let it see its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = nn.Sequential(
            layer(1, 16, (4, 4), stride=(2, 2), padding=(1, 1)),
            layer(16, 32, (3, 3), stride=(2, 1), padding=(1, 1)),
            layer(32, CHANNELS, (HEIGHT // 4, 3), padding=(0, 1)),
        )
        self.context = nn.ModuleList(
            layer(CHANNELS, CHANNELS, (1, 3), padding=(0, d), dilation=(1, d)) for d in DILATIONS
        )
        self.characters, self.states = nn.Conv2d(CHANNELS, len(ALPHABET), 1), nn.Conv2d(CHANNELS, len(STATES), 1)

    def forward(self, ink: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        steps = self.columns(ink)
        for each in self.context:
            steps = steps + each(steps)
        return self.characters(steps)[:, :, 0], self.states(steps)[:, :, 0]


def export(network: Network, path: Path) -> None:
    """Write the network as an ONNX graph, with each normalisation folded into its convolution."""
    nodes, weights = [], [numpy_helper.from_array(np.array([2]), "rows")]

    def add(operator: str, *inputs: str, name: str = "", **attributes: object) -> str:
        nodes.append(helper.make_node(operator, inputs, [name or f"n{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolve(source: str, conv: nn.Conv2d) -> str:
        names = [f"w{len(nodes)}", f"b{len(nodes)}"]
        weights.extend(map(numpy_helper.from_array, (conv.weight.detach().numpy(), conv.bias.detach().numpy()), names))
        return add("Conv", source, *names, strides=conv.stride, pads=conv.padding * 2, dilations=conv.dilation)

    def activate(source: str, each: nn.Sequential) -> str:
        return add("Relu", convolve(source, nn.utils.fuse_conv_bn_eval(each[0], each[1])))

    steps = "ink"
    for each in network.eval().columns:
        steps = activate(steps, each)
    for each in network.context:
        steps = add("Add", steps, activate(steps, each))
    for name in ("characters", "states"):
        add("Softmax", add("Squeeze", convolve(steps, getattr(network, name)), "rows"), name=name, axis=1)
    ink, *outputs = (helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in ("ink", "characters", "states"))
    graph = helper.make_graph(nodes, "figures", [ink], outputs, weights)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)


def train(fonts: list[str], steps: int, path: Path) -> None:
    """Every line is new, so the loss that is printed is on lines that the network has not seen."""
    shares = [
        (4 if Path(font).name.startswith(OFFICE_FONTS) else 1) * (0.3 if "Ita" in font or "Obl" in font else 1)
        for font in fonts
    ]
    network, losses = Network(), []
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.05)
    for step in range(1, steps + 1):
        batch = zip(*map(lines.line, random.choices(fonts, shares, k=BATCH)), strict=True)
        ink, *wanted = (torch.from_numpy(np.stack(part)) for part in batch)
        given = network(ink[:, None] / 255)
        parts = [nn.functional.cross_entropy(one, other.long()) for one, other in zip(given, wanted, strict=True)]
        optimiser.zero_grad()
        sum(parts).backward()
        optimiser.step()
        schedule.step()
        losses.append([part.item() for part in parts])
        if step % 250 == 0 or step == steps:
            print(step, np.mean(losses[-250:], axis=0).round(4), flush=True)
            export(network, path)
            network.train()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    torch.set_num_threads(1)
    train(sorted(map(str, arguments.fonts.glob("*.[ot]tf"))), arguments.steps, arguments.out)
