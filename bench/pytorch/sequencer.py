"""SequenceR. Modules are named as in Tanto's model files."""

import torch
from baselines import UNKNOWN, Batch, Losses, attend, dots
from common import Case, Weights
from lstm import Recurrent, State
from sparse import pack, pad
from torch import Tensor, nn


class Sequencer(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    compiles_whole = False  # that would unroll the LSTMs

    def __init__(self, case: Case, dropout: float) -> None:
        super().__init__()
        weights = Weights.of(case)
        self.encoder = Recurrent(weights.at("encoder"), dropout, drops_embedding=False)
        self.decoder = Recurrent(weights.at("decoder"), dropout, drops_embedding=False)
        self.bridges = nn.ModuleList(
            bridge.linears("hidden", "cell") for bridge in weights.each("bridges")
        )
        for name in "queries", "from_state", "from_context", "output", "gate":
            self.add_module(name, weights.linear(name))
        self.losses, self.drop = Losses(), nn.Dropout(dropout)
        self.load_state_dict(weights.tensors)

    def heavy_modules(self) -> list[nn.Module]:
        return [self.losses]

    def forward(self, batch: Batch) -> Tensor:
        (source,), steps = batch.sources, batch.steps
        rows, last = self.encoder(source.words, source.plan)
        first = [
            State(bridge.hidden(state.hidden).relu(), bridge.cell(state.cell).relu())
            for bridge, state in zip(self.bridges, last)
        ]
        state, _ = self.decoder(steps.words, steps.plan, first)
        rows = pad(rows, source.layout)
        context, weights = attend(dots(self.queries(state), rows, batch), rows, batch)
        joined = (self.from_state(state) + self.from_context(context)).tanh_()
        joined = self.drop(joined)

        targets, classes = batch.targets, source.classes[source.layout.padded]
        matches = targets[steps.layout.padded][:, :, None] == classes[:, None]
        copied = pack((weights.float() * matches).sum(2), steps.layout).flatten()
        is_word = targets < len(self.output.bias)
        losses = self.losses(self.output(joined), targets.where(is_word, UNKNOWN))
        copying = self.gate(joined).flatten().float().sigmoid()
        right = torch.lerp((-losses).exp() * is_word, copied, copying)
        return -right.log().sum() / batch.sizes()[0]
