"""Train the prose reader on invented lines, and write its weights. It needs PyTorch, which the product does not.

    python scripts/ocr_networks/train_prose.py FONT_FOLDER CONTRACTS.jsonl

Each line of the second file is an object with a contract's "text". docs/research/ocr.md names the fonts and the texts.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import prose_lines
import torch
from networks import Export, layer
from printing import fonts_in
from torch import nn

from dd_agents.extraction.ocr.engines.prose import ALPHABET, HEIGHT, WEIGHTS

BATCH, CHANNELS, DILATIONS = 24, 128, (1, 1, 2)
NEW_LINES = 6  # in each batch. The rest are earlier ones, since a line costs as much to make as to learn from.
ANCHOR = 0.1  # the weight of reading each character at its middle, beside that of reading the right characters
SAMPLE_LINES = 160


class Network(nn.Sequential):
    """Three convolutions make every four columns into a vector, and three more let it see two letters to each side.

    Each vector gives two steps, since a narrow letter is four columns wide and needs a blank beside it.
    """

    def __init__(self) -> None:
        super().__init__(
            layer(1, 16, (4, 4), stride=(2, 2), padding=(1, 1)),
            layer(16, 40, (4, 4), stride=(2, 2), padding=(1, 1)),
            layer(40, CHANNELS, (HEIGHT // 4, 3), padding=(0, 1)),
            *(layer(CHANNELS, CHANNELS, (1, 3), padding=(0, d), dilation=(1, d)) for d in DILATIONS),
            nn.Conv2d(CHANNELS, 2 * len(ALPHABET), 1),
        )

    def scores(self, ink: torch.Tensor) -> torch.Tensor:
        """Shaped (lines, steps, alphabet)."""
        return self(ink).permute(0, 2, 3, 1).reshape(len(ink), -1, len(ALPHABET))


def export(network: Network, lines: list[np.ndarray], path: Path) -> None:
    graph, steps = Export(), "ink"
    *layers, last = network.eval()
    for each in layers:
        steps = graph.activate(steps, each)
    steps = graph.add("Transpose", graph.convolve(steps, last), perm=[0, 2, 3, 1])
    graph.add("Softmax", graph.add("Reshape", steps, np.array([-1, len(ALPHABET)])), name="probabilities", axis=1)
    graph.save(path, ["probabilities"], lines)


def as_input(lines: list[prose_lines.Line]) -> torch.Tensor:
    return torch.from_numpy(np.stack([line.image for line in lines]))[:, None] / 255


def losses_on(network: Network, lines: list[prose_lines.Line]) -> torch.Tensor:
    """For each line: how badly its characters are read, and how badly they are placed."""
    chances = network.scores(as_input(lines)).log_softmax(2)
    texts = torch.from_numpy(np.concatenate([line.text for line in lines])).long()
    lengths = [chances.shape[1]] * len(lines), [len(line.text) for line in lines]
    reading = nn.functional.ctc_loss(chances.transpose(0, 1), texts, *lengths, reduction="none", zero_infinity=True)
    middles = torch.from_numpy(np.stack([line.middles for line in lines])).long()
    placing = nn.functional.nll_loss(chances.flatten(0, 1), middles.flatten(), reduction="none")
    return torch.stack([reading, placing.view(len(lines), -1).sum(1)], 1)


def train(folder: Path, words: list[str], steps: int, path: Path) -> None:
    """The losses that are printed are those of a line, on lines that the network has not seen."""
    fonts, shares = fonts_in(folder)
    network, lines, losses = Network().to(memory_format=torch.channels_last), [], []
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.03)
    for step in range(1, steps + 1):
        lines += [prose_lines.line(font, words) for font in random.choices(fonts, shares, k=NEW_LINES)]
        loss = losses_on(network, lines[-NEW_LINES:] + random.choices(lines, k=BATCH - NEW_LINES))
        optimiser.zero_grad()
        (loss[:, 0] + ANCHOR * loss[:, 1]).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 20)
        optimiser.step()
        schedule.step()
        losses.append(loss[:NEW_LINES].mean(0).tolist())
        if step % 500 == 0 or step == steps:
            print(step, np.mean(losses[-500:], axis=0).round(3), flush=True)
    export(network, [line.image for line in lines[-SAMPLE_LINES:]], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("contracts", type=Path)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # on layers so small, the plain convolution is the quickest
    torch.backends.nnpack.set_flags(False)
    texts = [json.loads(line)["text"] for line in arguments.contracts.read_text("utf-8").splitlines()]
    train(arguments.fonts, " ".join(texts).split(), arguments.steps, arguments.out)
