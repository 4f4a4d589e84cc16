"""LSTMs over packed sequences, by torch.lstm: the fused op that nn.LSTM calls, here with Tanto's parameters."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from common import Weights, integers
from sparse import Sequences
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

# Added to the gates at padding: it shuts the input gate and opens the forget gate, so the cell stays as it is.
HOLD = [-1e3, 1e3, 0.0, 0.0]


class Group(NamedTuple):
    """The sequences of one call, longest first."""

    members: Tensor
    rows: Tensor  # of the batch, step by step
    padding: Tensor | None  # [steps, members, 1], unless it is a PackedSequence
    batch_sizes: list[int]  # if it is one


class Plan(NamedTuple):
    groups: list[Group]
    # Each row's place, and each sequence's, among those of all groups.
    row_places: Tensor
    member_places: Tensor
    first_rows: Tensor
    last_rows: Tensor


def plan(lengths: Tensor, layout: Sequences, form: str) -> Plan:
    """cuDNN takes a PackedSequence. On a CPU only padded sequences get oneDNN's
    kernel, so they go in groups in which none is under half the longest."""
    order = lengths.argsort(descending=True, stable=True)
    groups, real, left = [], [], order
    while len(left):
        longest = int(lengths[left[0]])
        count = int((2 * lengths[left] >= longest).sum()) if form == "cpu" else None
        members = left[:count]
        rows, left = layout.padded[members, :longest].T, left[len(members) :]
        if form == "cpu":
            padding = torch.arange(longest)[:, None] >= lengths[members]
            groups.append(
                Group(members, rows.flatten(), padding[..., None].float(), [])
            )
            real.append(~padding.flatten())
        else:
            packed = pack_padded_sequence(rows, lengths[members])
            groups.append(
                Group(members, packed.data, None, packed.batch_sizes.tolist())
            )
            real.append(torch.ones_like(packed.data, dtype=torch.bool))
    places = torch.cat(real).nonzero().flatten()
    rows = torch.cat([group.rows for group in groups])[places]
    ends = lengths.cumsum(0)
    return Plan(
        groups, places[rows.argsort()], order.argsort(), ends - lengths, ends - 1
    )


class State(NamedTuple):
    """A row for each sequence, with the directions side by side."""

    hidden: Tensor
    cell: Tensor


class Layer(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.names = [name for name in ("onward", "reverse") if weights.has(name)]
        for name in self.names:
            self.add_module(name, weights.at(name).linears("input", "state"))
        self.width = self.onward.state.weight.shape[0]
        hold = torch.tensor(HOLD).repeat_interleave(self.width)[:, None]
        self.register_buffer("hold", hold, persistent=False)

    def flat_weights(self, holds: bool) -> list[Tensor]:
        flat = []
        for direction in (self.get_submodule(name) for name in self.names):
            from_input, bias = direction.input.weight.T, direction.input.bias
            if holds:
                from_input = torch.cat([from_input, self.hold], 1)
            from_state = direction.state.weight.T.contiguous()
            flat += [from_input.contiguous(), from_state, bias, torch.zeros_like(bias)]
        return flat

    def forward(self, x: Tensor, of: Plan, first: State | None) -> tuple[Tensor, State]:
        """Only a bidirectional layer's last cell is right, since only that is used."""
        directions = len(self.names)
        holds = directions == 2 and of.groups[0].padding is not None
        weights = self.flat_weights(holds)
        # It has biases, one layer and no dropout.
        settings = (True, 1, 0.0, self.training, directions == 2)
        outputs, cells = [], []
        for group in of.groups:
            if first is None:
                state = [x.new_zeros(directions, len(group.members), self.width)] * 2
            else:
                state = [part.index_select(0, group.members)[None] for part in first]
            inputs = x.index_select(0, group.rows)
            if group.padding is None:
                sizes = integers(group.batch_sizes)
                output, _, cell = torch.lstm(inputs, sizes, state, weights, *settings)
            else:
                inputs = inputs.view(*group.padding.shape[:2], -1)
                if holds:
                    inputs = torch.cat([inputs, group.padding.to(x.dtype)], 2)
                output, _, cell = torch.lstm(inputs, state, weights, *settings, False)
            outputs.append(output.flatten(0, -2))
            cells.append(cell.transpose(0, 1).flatten(1))
        out = torch.cat(outputs).index_select(0, of.row_places)
        ends = out.index_select(0, torch.cat([of.last_rows, of.first_rows])).chunk(2)
        hidden = torch.cat([ends[0][:, : self.width], ends[1][:, self.width :]], 1)
        return out, State(hidden, torch.cat(cells).index_select(0, of.member_places))


class Recurrent(nn.Module):
    """An embedding, and layers of LSTMs."""

    def __init__(self, weights: Weights, dropout: float, drops_embedding: bool) -> None:
        super().__init__()
        self.words = weights.embedding("words")
        self.layers = nn.ModuleList(Layer(layer) for layer in weights.each("layers"))
        self.dropout, self.drops_embedding = dropout, drops_embedding

    def forward(
        self, words: Tensor, of: Plan, first: list[State] | None = None
    ) -> tuple[Tensor, list[State]]:
        x, states = self.words(words), []
        for i, layer in enumerate(self.layers):
            if i > 0 or self.drops_embedding:
                x = F.dropout(x, self.dropout, self.training)
            x, state = layer(x, of, first[i] if first else None)
            states.append(state)
        return x, states
