"""Train the figure reader on invented lines, and write its weights. It needs PyTorch, which the product does not.

    python scripts/ocr_networks/train_figures.py FONT_FOLDER

docs/research/ocr.md names the fonts.
"""

import argparse
import random
from pathlib import Path

import figure_lines
import numpy as np
import torch
from networks import Export, layer
from printing import fonts_in
from torch import nn

from dd_agents.extraction.ocr.engines.figures import ALPHABET, HEIGHT, STATES, WEIGHTS

BATCH, CHANNELS, DILATIONS = 16, 96, (1, 2, 4)
SAMPLE_LINES = 160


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


def export(network: Network, lines: list[np.ndarray], path: Path) -> None:
    graph, steps = Export(), "ink"
    for each in network.eval().columns:
        steps = graph.activate(steps, each)
    for each in network.context:
        steps = graph.add("Add", steps, graph.activate(steps, each))
    scores = {name: graph.convolve(steps, getattr(network, name)) for name in ("characters", "states")}
    for name, own in scores.items():
        graph.add("Softmax", graph.add("Squeeze", own, np.array([2])), name=name, axis=1)
    graph.save(path, list(scores), lines, exact=scores.values())


def train(folder: Path, steps: int, path: Path) -> None:
    """Every line is new, so the loss that is printed is on lines that the network has not seen."""
    fonts, shares = fonts_in(folder)
    network, losses = Network(), []
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.05)
    for step in range(1, steps + 1):
        batch = zip(*map(figure_lines.line, random.choices(fonts, shares, k=BATCH)), strict=True)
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
    export(network, [figure_lines.line(font)[0] for font in random.choices(fonts, shares, k=SAMPLE_LINES)], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    torch.set_num_threads(1)
    train(arguments.fonts, arguments.steps, arguments.out)
