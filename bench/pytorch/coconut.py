"""CoCoNuT. Modules are named as in Tanto's model files."""

import math

import torch
import torch.nn.functional as F
from baselines import Batch, Losses, Runs, attend, dots
from common import Case, Weights
from sparse import pad
from torch import Tensor, nn

HALF = math.sqrt(0.5)


class Gate(nn.Module):
    """What follows a convolution. torch.compile fails on the convolution itself, whose length varies."""

    def forward(self, sums: Tensor, places: Tensor, residual: Tensor | None) -> Tensor:
        gated = F.glu(sums).index_select(0, places)
        return gated if residual is None else (gated + residual) * HALF


class Convolution(nn.Module):
    """A gated convolution over all sequences as one, with just enough zeros between them.

    An encoder's adds its input. A decoder's is causal, and attention comes before that sum.
    """

    def __init__(self, weights: Weights, dropout: float, causal: bool) -> None:
        super().__init__()
        self.taps = nn.ModuleList(tap.as_linear() for tap in weights.each("taps"))
        self.after = 0 if causal else len(self.taps) // 2
        self.causal, self.drop, self.gate = causal, nn.Dropout(dropout), Gate()

    def forward(self, x: Tensor, owners: Tensor, sequences: int) -> Tensor:
        before = len(self.taps) - 1 - self.after
        gap = max(before, self.after)
        places = torch.arange(len(x), device=x.device) + gap * owners
        spread = x.new_zeros(before + len(x) + gap * sequences, x.shape[1])
        spread = spread.index_copy_(0, places + before, self.drop(x))
        # As an image of one line with its channels last, it needs no transposing.
        image = spread[None, None].permute(0, 3, 1, 2)
        kernel = torch.stack([tap.weight.T for tap in self.taps], 1)[:, None]
        sums = F.conv2d(image, kernel.permute(0, 3, 1, 2), self.taps[0].bias)
        sums = sums.permute(0, 2, 3, 1).flatten(0, 2)
        return self.gate(sums, places, None if self.causal else x)


class Stack(nn.Module):
    def __init__(self, weights: Weights, dropout: float, causal: bool) -> None:
        super().__init__()
        self.words = weights.embedding("words")
        self.positions = weights.embedding("positions")
        self.enter, self.leave = weights.linear("enter"), weights.linear("leave")
        self.convolutions = nn.ModuleList(
            Convolution(layer, dropout, causal)
            for layer in weights.each("convolutions")
        )
        self.drop = nn.Dropout(dropout)

    def embed(self, of: Runs) -> Tensor:
        return self.drop(self.words(of.words) + self.positions(of.positions))

    def encode(self, of: Runs) -> tuple[Tensor, Tensor]:
        embedded = self.embed(of)
        x = self.enter(embedded)
        for convolution in self.convolutions:
            x = convolution(x, of.owners, len(of.layout.padded))
        keys = self.leave(x)
        return keys, (keys + embedded) * HALF


class Coconut(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    compiles_whole = False

    def __init__(self, case: Case, dropout: float) -> None:
        super().__init__()
        weights = Weights.of(case)
        self.line = Stack(weights.at("line"), dropout, causal=False)
        self.context = Stack(weights.at("context"), dropout, causal=False)
        self.decoder = Stack(weights.at("decoder"), dropout, causal=True)
        self.attentions = nn.ModuleList(
            layer.linears("queries", "output") for layer in weights.each("attentions")
        )
        self.output, self.losses = weights.linear("output"), Losses()
        self.load_state_dict(weights.tensors)

    def heavy_modules(self) -> list[nn.Module]:
        stacks = self.line, self.context, self.decoder
        return [*(layer.gate for s in stacks for layer in s.convolutions), self.losses]

    def forward(self, batch: Batch) -> Tensor:
        (line, context), steps, samples = batch.sources, batch.steps, batch.sizes()[0]
        keys, values = (
            pad(torch.cat(parts).index_select(0, batch.memory_rows), batch.memory)
            for parts in zip(self.line.encode(line), self.context.encode(context))
        )
        factor = batch.memory_lengths.sqrt()[steps.owners, None]
        embedded = self.decoder.embed(steps)
        x = self.decoder.enter(embedded)
        for convolution, layer in zip(self.decoder.convolutions, self.attentions):
            gated = convolution(x, steps.owners, samples)
            queries = (layer.queries(gated) + embedded) * HALF
            mean, _ = attend(dots(queries, keys, batch), values, batch)
            x = ((layer.output(mean * factor) + gated) * HALF + x) * HALF
        scores = self.output(self.decoder.drop(self.decoder.leave(x)))
        return self.losses(scores, batch.targets).sum() / samples
