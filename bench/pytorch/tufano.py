"""Tufano et al.'s model. Modules are named as in Tanto's model files."""

import torch
from baselines import Batch, Losses, attend
from common import Case, Weights
from lstm import Recurrent
from sparse import pad
from torch import Tensor, nn


class AdditiveScores(nn.Module):
    def forward(self, queries: Tensor, keys: Tensor, vector: Tensor) -> Tensor:
        hidden = (queries[:, :, None] + keys[:, None]).tanh_()
        if torch.compiler.is_compiling():  # a sum fuses with the tanh
            return (hidden * vector).sum(3)
        return hidden @ vector


class Tufano(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    compiles_whole = False  # that would unroll the LSTMs

    def __init__(self, case: Case, dropout: float) -> None:
        super().__init__()
        weights = Weights.of(case)
        self.encoder = Recurrent(weights.at("encoder"), dropout, drops_embedding=True)
        self.decoder = Recurrent(weights.at("decoder"), dropout, drops_embedding=True)
        for name in "queries", "keys", "vector", "from_state", "from_context", "output":
            self.add_module(name, weights.linear(name))
        self.scores, self.losses = AdditiveScores(), Losses()
        self.load_state_dict(weights.tensors)

    def heavy_modules(self) -> list[nn.Module]:
        return [self.scores, self.losses]

    def forward(self, batch: Batch) -> Tensor:
        (source,), steps = batch.sources, batch.steps
        rows, _ = self.encoder(source.words, source.plan)
        state, _ = self.decoder(steps.words, steps.plan)
        scores = self.scores(
            pad(self.queries(state), steps.layout),
            pad(self.keys(rows), source.layout),
            self.vector.weight[0],
        )
        context, _ = attend(scores, pad(rows, source.layout), batch)
        joined = (self.from_state(state) + self.from_context(context)).tanh_()
        return self.losses(self.output(joined), batch.targets).sum() / batch.sizes()[0]
