"""What the peers of Katana's baselines share: their batches, and attention with one head."""

from functools import cached_property
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from common import WrittenCase, integers, read_tensors
from lstm import Plan, plan
from sparse import Sequences, pack, pad, sequences
from torch import Tensor, nn

START, UNKNOWN = 0, 2


class Runs(NamedTuple):
    """Sequences of classes, packed end to end."""

    classes: Tensor
    words: Tensor  # the same, with UNKNOWN for those past the vocabulary
    positions: Tensor
    owners: Tensor  # each row's sequence
    layout: Sequences
    plan: Plan


class Batch(NamedTuple):
    sources: list[Runs]  # of each encoder
    steps: Runs
    targets: Tensor
    # Each sample's rows of all encoders in turn: their places among the sources' rows, and their layout.
    memory_rows: Tensor
    memory: Sequences
    memory_lengths: Tensor

    def sizes(self) -> tuple[int, int]:
        return len(self.memory_lengths), len(self.memory_rows) + len(self.targets)


class BaselineCase(WrittenCase):
    @cached_property
    def vocabulary(self) -> int:
        return len(read_tensors(self.weights("start"))["output.bias"])

    def runs(self, lists: list[list[int]]) -> Runs:
        classes = integers([item for run in lists for item in run])
        lengths = integers([len(run) for run in lists])
        layout = sequences(lengths)
        return Runs(
            classes,
            classes.masked_fill(classes >= self.vocabulary, UNKNOWN),
            layout.packed % layout.padded.shape[1],
            layout.packed // layout.padded.shape[1],
            layout,
            plan(lengths, layout, self.form),
        )

    def collate(self, described: list[dict[str, Any]]) -> Batch:
        inputs = zip(*(sample["inputs"] for sample in described))
        sources = [self.runs(list(lists)) for lists in inputs]
        owners = torch.cat([source.owners for source in sources])
        return Batch(
            sources,
            self.runs([[START, *sample["targets"][:-1]] for sample in described]),
            integers([item for sample in described for item in sample["targets"]]),
            owners.argsort(stable=True),
            sequences(owners.bincount()),
            owners.bincount(),
        )


def attend(scores: Tensor, values: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Takes padded scores and values. Returns each step's context, and the padded weights."""
    if batch.memory.mask is not None:
        scores = scores + batch.memory.mask[:, None]
    weights = scores.softmax(2)
    return pack(weights.to(values.dtype) @ values, batch.steps.layout), weights


def dots(queries: Tensor, padded_keys: Tensor, batch: Batch) -> Tensor:
    return pad(queries, batch.steps.layout) @ padded_keys.mT


class Losses(nn.Module):
    """Each step's cross-entropy, as a module so that it can be compiled."""

    def forward(self, scores: Tensor, targets: Tensor) -> Tensor:
        return F.cross_entropy(scores, targets, reduction="none")
