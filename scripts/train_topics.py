"""Train the clause-topic model on CUAD, and print how well it does on contracts that it has not seen.

    uv run --group training python scripts/train_topics.py CONTRACTS.jsonl

Each line of the file is a contract: {"text": "...", "spans": {"Change Of Control": ["...", ...], ...}}. The data is
CUAD v1, by The Atticus Project (Hendrycks, Burns, Chen and Ball, 2021), under CC BY 4.0. The same file always gives the
same weights. docs/research/topics.md explains the method.
"""

import argparse
import json
import re
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from dd_agents.model import Block, Page
from dd_agents.search.topics.features import BUCKET_BITS, features_of
from dd_agents.search.topics.files import MEASURED, VOCABULARY, WEIGHTS
from dd_agents.search.topics.scoring import sentences_of
from dd_agents.structure.passages import passages_of
from dd_agents.structure.tree import outline_of

EXAMPLES = Path(__file__).with_name("topic_examples.toml")
SEED = 0
FOLDS = 4
RAREST_FEATURE = 5  # sentences
FEATURES_KEPT = 60_000  # the model numbers its rows in 16 bits
REGULARISATION = 5  # scikit-learn's C
POSITIVE_WEIGHT = 3
HARD_SHARE, EASY_SHARE = 0.1, 0.12  # of the negative sentences: all that look most like the topic, and a sample
SIMILAR_SHARE, SIMILAR_WEIGHT = 0.01, 0.7
PRECISION = 0.815  # over all topics. The threshold is the lowest that keeps it, since a miss costs more than a look.
SHOWN = 3  # passages of a contract, among which one must be right

# The text has lost most of its layout. A paragraph ends at a blank line, a wide space, or before a clause's number.
PAGE_END = re.compile(r"\n{5,}")
NUMBER = r"\d{1,2}\.(?:\d{1,2}\.?)*|\([a-z]\)|ARTICLE \w+|Section \d+\.\d+\.?"
PARAGRAPH_END = re.compile(rf'\n\s*\n|(?<=[.:;])\s{{3,}}|(?<=[a-z)"]{{2}}[.:;]) +(?=(?:{NUMBER}) +[A-Z"])')


class Contract(NamedTuple):
    features: sparse.csr_array  # a row for each sentence
    passages: np.ndarray  # the passage of each sentence
    labels: np.ndarray  # by sentence and topic
    has: np.ndarray  # by topic


def read_contract(record: dict, categories: list[list[str]]) -> Contract:
    pages = [
        Page(number, method="text", blocks=[Block(" ".join(p.split())) for p in PARAGRAPH_END.split(text) if p.strip()])
        for number, text in enumerate(PAGE_END.split(record["text"]), 1)
    ]
    sentences = sentences_of(enumerate(passages_of(pages, outline_of(pages))))
    texts = [sentence.text for sentence in sentences]
    letters = list(map(only_letters, texts))
    spans = [[only_letters(span) for name in names for span in record["spans"][name]] for names in categories]
    return Contract(
        feature_matrix(texts, [sentence.headings for sentence in sentences]),
        np.array([sentence.passage for sentence in sentences]),
        np.array([labelled(letters, some) for some in spans]).T,
        np.array(list(map(bool, spans))),
    )


def only_letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def labelled(sentences: list[str], spans: list[str]) -> np.ndarray:
    """Whether each sentence is half covered by a span, or holds half of one."""
    whole, starts = "".join(sentences), np.array([0, *accumulate(map(len, sentences))])
    labels = np.zeros(len(sentences), bool)
    for span in spans:
        covered = np.zeros(len(whole) + 1, int)
        # A span that leaves something out, such as a page's footer, is found piece by piece.
        for piece in [span] if span in whole else [span[at : at + 60] for at in range(0, len(span) - 59, 30)]:
            if (at := whole.find(piece)) >= 0:
                covered[at + 1 : at + 1 + len(piece)] = 1
        shared = np.diff(covered.cumsum()[starts])
        labels |= (shared > 15) & (2 * shared >= np.minimum(np.diff(starts), len(span)))
    return labels


def feature_matrix(sentences: list[str], headings: list[str]) -> sparse.csr_array:
    matrix = sparse.csr_array((len(sentences), 2**BUCKET_BITS), dtype=np.float32)
    for kind in features_of(sentences, headings):
        distinct = np.unique(kind.sentences << BUCKET_BITS | kind.buckets)
        rows, columns = np.array(np.divmod(distinct, 2**BUCKET_BITS), np.int32)
        matrix += sparse.csr_array((kind.values[rows].astype(np.float32), (rows, columns)), matrix.shape)
    return matrix


def read_examples(topics: list[str]) -> Contract:
    sections = tomllib.loads(EXAMPLES.read_text(encoding="utf-8"))
    examples = [(line, key.split("|")) for key, lines in sections.items() for line in lines.splitlines()]
    if unknown := {name for _, names in examples for name in names} - {*topics, "none"}:
        raise SystemExit(f"{EXAMPLES} has topics without a model: {', '.join(unknown)}")
    labels = np.array([[topic in names for topic in topics] for _, names in examples])
    features = feature_matrix([line for line, _ in examples], [""] * len(examples))
    return Contract(features, np.arange(len(examples)), labels, labels.any(axis=0))


def train(contracts: list[Contract], examples: Contract) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The buckets that matter most, their weights by topic, and each topic's bias."""
    features = sparse.vstack([one.features for one in (*contracts, examples)], format="csr")
    labels = np.vstack([one.labels for one in (*contracts, examples)])
    is_example = np.arange(len(labels)) >= len(labels) - len(examples.labels)
    counts = np.bincount(features.indices, minlength=2**BUCKET_BITS)
    (buckets,) = np.nonzero(counts >= RAREST_FEATURE)
    kept = features[:, buckets]
    present = (kept > 0).astype(np.float32)
    weights, biases = zip(*(fit(kept, present, column, is_example) for column in labels.T), strict=True)
    weights = np.array(weights).T
    worth = np.abs(weights).max(axis=1) * np.sqrt(counts[buckets])
    best = np.sort(np.argsort(-worth, kind="stable")[:FEATURES_KEPT])
    return buckets[best], weights[best], np.array(biases)


def fit(
    features: sparse.csr_array, present: sparse.csr_array, labels: np.ndarray, is_example: np.ndarray
) -> tuple[np.ndarray, float]:
    """One topic's weights and bias.

    Each feature is first scaled by how far it alone tells the topic from all other sentences, and from the most
    similar ones. That helps most where examples are few.
    """
    positives, count = present[labels].sum(axis=0), labels.sum()
    negatives = present.T @ (~labels).astype(np.float32)
    smoothing = 1 + 0.05 * len(labels) / count
    from_all = np.log((positives + 0.5) / (count + 1)) - np.log((negatives + smoothing) / len(labels))
    likeness = present @ (np.maximum(from_all, 0) * positives * (positives > 1)).astype(np.float32)
    similar = ~labels & (likeness > np.quantile(likeness, 1 - SIMILAR_SHARE))
    from_similar = np.log((positives + 2) / count) - np.log(present[similar].mean(axis=0) + 2 / count)

    def around_one(ratios: np.ndarray) -> np.ndarray:
        return np.abs(ratios) / np.abs(ratios[positives > 1]).mean()

    scale = around_one(around_one(from_all) + SIMILAR_WEIGHT * around_one(from_similar))
    is_hard = is_example | (likeness > np.quantile(likeness, 1 - HARD_SHARE))
    taken = labels | is_hard | (np.random.default_rng(SEED).random(len(labels)) < EASY_SHARE)
    weight = np.select([labels, is_hard], [POSITIVE_WEIGHT, 1], 1 / EASY_SHARE)
    regression = LogisticRegression(
        C=REGULARISATION, solver="liblinear", tol=1e-2, intercept_scaling=5, random_state=SEED
    ).fit(features[taken] @ sparse.diags_array(scale), labels[taken], sample_weight=weight[taken])
    return regression.coef_[0] * scale, regression.intercept_[0]


def cross_validate(contracts: list[Contract], examples: Contract) -> tuple[np.ndarray, np.ndarray]:
    """By contract and topic: the best score, and whether one of the best passages has a labelled sentence."""
    shape = len(contracts), len(examples.has)
    best_scores, is_right = np.zeros(shape), np.zeros(shape, bool)
    for fold in range(FOLDS):
        others = [one for number, one in enumerate(contracts) if number % FOLDS != fold]
        buckets, weights, biases = train(others, examples)
        for number in range(fold, len(contracts), FOLDS):
            features, passages, labels, _ = contracts[number]
            _, starts = np.unique(passages, return_index=True)
            scores = np.maximum.reduceat(features[:, buckets] @ weights + biases, starts)
            best = np.argsort(-scores, axis=0)[:SHOWN]
            best_scores[number] = scores.max(axis=0)
            is_right[number] = np.take_along_axis(np.maximum.reduceat(labels, starts), best, 0).any(axis=0)
    return best_scores, is_right


def choose_threshold(scores: np.ndarray, is_right: np.ndarray) -> float:
    order = np.argsort(-scores, axis=None, kind="stable")
    precisions = is_right.ravel()[order].cumsum() / np.arange(1, scores.size + 1)
    return scores.ravel()[order[precisions >= PRECISION][-1]]


def save(file: Path, topics: list[str], buckets: np.ndarray, weights: np.ndarray, biases: np.ndarray) -> None:
    scales = np.abs(weights).max(axis=0) / 127
    np.savez_compressed(
        file,
        topics=np.array(topics),
        buckets=buckets.astype(np.uint32),
        weights=np.ascontiguousarray(np.rint(weights / scales), np.int8),
        scales=scales.astype(np.float32),
        biases=biases.astype(np.float32),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("contracts", type=Path)
    arguments = parser.parse_args()
    vocabulary = tomllib.loads(VOCABULARY.read_text(encoding="utf-8"))
    categories = {name: topic["cuad"] for name, topic in vocabulary.items() if "cuad" in topic}
    with arguments.contracts.open(encoding="utf-8") as lines:
        contracts = [read_contract(json.loads(line), list(categories.values())) for line in lines]
    examples = read_examples(list(categories))
    scores, is_right = cross_validate(contracts, examples)
    threshold = choose_threshold(scores, is_right)
    buckets, weights, biases = train(contracts, examples)
    save(WEIGHTS, list(categories), buckets, weights, biases - threshold)
    found = scores >= threshold
    cells = {"present": np.array([one.has for one in contracts]), "found": found, "right": found & is_right}
    measured = {name: {key: int(cells[key][:, n].sum()) for key in cells} for n, name in enumerate(categories)}
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(counts)}" for name, counts in measured.items())
    MEASURED.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    print("| Topic | Contracts with it | Recall | Precision |\n|---|--:|--:|--:|")
    for name, counts in measured.items():
        present, found, right = counts.values()
        print(f"| {name} | {present} | {right / present:.2f} | {right / max(found, 1):.2f} |")


if __name__ == "__main__":
    main()
