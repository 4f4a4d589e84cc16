"""The tanto model in PyTorch. Modules are named as in Tanto's model files, but see common.JOINED."""

import base64
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from common import (
    Case,
    Linear,
    WrittenCase,
    integers,
    narrowed,
    read_tensors,
)
from safetensors.torch import load_file
from sparse import Links, Propagate, Sequences, links, pad, sequences
from torch import Tensor, nn
from transformer import DecoderLayer, EncoderLayer, Stack, attended, norm

FEATURE, WORD, OTHER_WORD, ROW = range(4)
SENDERS = 5  # the row itself, its parent, its children, and the leaves before and after
PAIR_KINDS, HEAD_WIDTH, DECODER_LAYERS, ROW_WEIGHT = 24, 32, 2, 0.1


class Batch(NamedTuple):
    """A choice is a step of the decoder, or one of a step's options."""

    tables: Links  # from features and words to rows, choices, and choices' other words
    pointed: Links  # from rows to choices
    edges: Links  # from rows to (row, sender), where a row is its own first sender
    owners: Links  # from steps to options
    rows: Sequences
    steps: Sequences
    options: Sequences
    kinds: Tensor  # [examples, longest, longest]
    targets: Tensor
    weight: Tensor  # of the sum of the losses, in the gradient

    def sizes(self) -> tuple[int, int]:
        return len(self.kinds), len(self.rows.packed)


def entries(matrix: dict[str, list[int]]) -> tuple[Tensor, Tensor]:
    """Returns the column and the row of each entry."""
    rows = torch.repeat_interleave(integers(matrix["offsets"]).diff())
    return integers(matrix["columns"]), rows


class TantoCase(WrittenCase):
    def collate(self, described: dict[str, Any]) -> Batch:
        b = described
        weights = load_file(self.weights("start"))
        features, words = (len(weights[t + ".weight"]) for t in ("features", "words"))
        rows, steps, options = (
            b[of + "_offsets"][-1] for of in ("row", "step", "option")
        )
        choices = steps + options

        def joined(
            parts: list[tuple[Tensor, Tensor]], inputs: int, outputs: int
        ) -> Links:
            sources, targets = map(torch.cat, zip(*parts))
            return links(sources, inputs, targets, outputs, self.form)

        def block(matrix: Any, column: int, row: int) -> tuple[Tensor, Tensor]:
            columns, rows = entries(matrix)
            return columns + column, rows + row

        tables, pointed = [], []
        for name, first in (("rows", 0), ("steps", rows), ("options", rows + steps)):
            bags = b[name]
            tables += [
                block(bags[FEATURE], 0, first),
                block(bags[WORD], features, first),
            ]
            if name != "rows":
                tables.append(block(bags[OTHER_WORD], features, first + choices))
                pointed.append(block(bags[ROW], 0, first - rows))

        edges = [(torch.arange(rows), torch.arange(rows) * SENDERS)]
        for sender, (sources, targets) in enumerate(map(entries, b["edges"]), 1):
            edges.append((sources, targets * SENDERS + sender))

        lengths, options_of = (
            integers(b["row_offsets"]).diff(),
            integers(b["option_offsets"]).diff(),
        )
        graphs = attended(lengths, self.form)
        real = torch.arange(graphs.padded.shape[1]) < lengths[:, None]
        pairs = real[:, :, None] & real[:, None, :]
        kinds = torch.frombuffer(
            bytearray(base64.b64decode(b["kinds"])), dtype=torch.uint8
        )
        return Batch(
            tables=joined(tables, features + words, rows + 2 * choices),
            pointed=joined(pointed, rows, choices),
            edges=joined(edges, rows, rows * SENDERS),
            owners=joined(
                [(torch.repeat_interleave(options_of), torch.arange(options))],
                steps,
                options,
            ),
            rows=graphs,
            steps=attended(integers(b["step_offsets"]).diff(), self.form),
            options=sequences(options_of),
            kinds=kinds.new_zeros(pairs.shape).masked_scatter(pairs, kinds),
            targets=integers(b["targets"]),
            weight=torch.tensor(b["weight"]),
        )


class MessageLayer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.output = Linear(SENDERS * width, width), Linear(width, width)
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, edges: Links) -> Tensor:
        sums = Propagate.apply(norm(x), edges).view(x.shape[0], -1)
        return x + self.drop(self.output(self.hidden(sums).relu_()))


class Chooser(nn.Module):
    """The loss of each step's choice among the pieces and its own options."""

    def __init__(self, width: int, pieces: int, for_gpu: bool) -> None:
        super().__init__()
        self.pieces = Linear(width, pieces)
        self.steering = Linear(width, 2 * width)
        self.first = Linear(width, width, bias=False)
        self.second, self.score = Linear(width, width), Linear(width, 1)
        self.for_gpu = for_gpu

    def forward(self, x: Tensor, options: Tensor, b: Batch) -> Tensor:
        states = norm(x)
        gate, shift = Propagate.apply(self.steering(states), b.owners).chunk(2, 1)
        x = (self.first(torch.addcmul(options, options, gate)) + shift).relu_()
        x = self.score.to_scalar(self.second(x).relu_(), self.for_gpu)
        ragged = pad(x, b.options)[:, :, 0]
        if b.options.mask is not None:
            ragged = ragged + b.options.mask
        scores = torch.cat(
            [self.pieces.aligned(states, self.for_gpu).float(), ragged.float()], 1
        )
        return F.cross_entropy(scores, b.targets, ignore_index=-1, reduction="sum")


class Tanto(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    def __init__(self, case: Case, dropout: float) -> None:
        super().__init__()
        weights = read_tensors(case.weights("start"))
        width, layers = case.options["width"], range(case.options["layers"])
        heads = max(1, width // HEAD_WIDTH)
        self.tables = nn.Embedding(*weights["tables.weight"].shape)
        self.other_words = Linear(width, width, bias=False)
        self.encoder = Stack(
            [EncoderLayer(width, 2 * width, heads, PAIR_KINDS, dropout) for _ in layers]
        )
        self.encoder.messages = nn.ModuleList(
            MessageLayer(width, dropout) for _ in range(2)
        )
        self.decoder = Stack(
            [DecoderLayer(width, heads, 0, dropout) for _ in range(DECODER_LAYERS)]
        )
        pieces = len(weights["decoder.chooser.pieces.bias"])
        self.decoder.chooser = Chooser(width, pieces, case.for_gpu)
        self.drop = nn.Dropout(dropout)
        self.load_state_dict(weights)

    def heavy_modules(self) -> list[nn.Module]:
        encoder, decoder = self.encoder, self.decoder
        return [*encoder.messages, *encoder.layers, *decoder.layers, decoder.chooser]

    def forward(self, b: Batch) -> Tensor:
        rows, steps, options = (
            of.packed.shape[0] for of in (b.rows, b.steps, b.options)
        )
        # One sum for all bags, so that the backward pass fills one gradient of the tables.
        x, choices, others = narrowed(
            Propagate.apply(self.tables.weight, b.tables)
        ).split([rows, steps + options, steps + options])
        before, after = self.encoder.messages
        x = before(self.drop(norm(x)), b.edges)
        for layer in self.encoder.layers:
            x = layer(x, b.rows, b.kinds)
        encoded = norm(after(x, b.edges))

        choices = choices.add(Propagate.apply(encoded, b.pointed), alpha=ROW_WEIGHT)
        choices = norm(torch.addmm(choices, others, self.other_words.weight))
        x, choices = choices.split([steps, options])
        x = self.drop(x)
        for layer in self.decoder.layers:
            x = layer(x, b.steps, (encoded, b.rows), None)
        total = self.decoder.chooser(x, choices, b)
        # The weight also counts the samples that gave no example, and the mean does not.
        weighted = total * b.weight
        return weighted + (total / b.kinds.shape[0] - weighted).detach()
