"""Katana in PyTorch. Modules are named and shaped as in Tanto's model files."""

import torch
import torch.nn.functional as F
from batches import EDGE_TYPES, OPERATIONS, Batch, Candidates, Edges, GraphCase, Inboxes
from common import Linear, narrowed, read_tensors
from sparse import Propagate, pad
from torch import Tensor, nn


def max_pool(h: Tensor, batch: Batch) -> Tensor:
    if batch.padded is not None:
        # Padding repeats a graph's last row, and the first of equal rows gets the gradient.
        return pad(h, batch.padded).max(1).values
    return F.embedding_bag(
        batch.locations.nodes, h, batch.starts, mode="max", include_last_offset=True
    )


def survivors(h: Tensor, rate: float) -> Tensor:
    """Draws a dropout mask. The CPU's generator is serial, so one draw serves four."""
    bits = torch.empty(h.shape[0], h.shape[1] // 4, dtype=torch.int64, device=h.device)
    return bits.random_(-(2**63), None).view(torch.int16) >= round((rate - 0.5) * 2**16)


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.message = Linear(EDGE_TYPES, width, width)
        self.merge = Linear(EDGE_TYPES * width, width, bias=False)
        self.merge_norm = nn.BatchNorm1d(width)
        self.output = Linear(width, width, bias=False)
        self.norm = nn.BatchNorm1d(width)

    def send(self, h: Tensor, edges: Edges) -> Tensor:
        sources = Propagate.apply(h, edges.senders).split(edges.counts)
        by_type = zip(self.message.bias.unbind(), sources, self.message.weight.unbind())
        return torch.cat([torch.addmm(b, x, w) for b, x, w in by_type])

    def receive(self, h: Tensor, edges: Edges) -> Tensor:
        sums = Propagate.apply(self.send(h, edges), edges.receivers)
        return sums.tanh_().view(h.shape[0], -1)

    def merge_inboxes(self, h: Tensor, inboxes: Inboxes) -> Tensor:
        """The same as merge(receive(h)), since an empty inbox gives tanh(0) = 0."""
        sums, degrees = Propagate.apply(h, inboxes.senders), inboxes.degrees.to(h.dtype)
        weight, bias = narrowed(self.message.weight), narrowed(self.message.bias)
        if inboxes.receivers is None:
            by_type = (EDGE_TYPES, h.shape[0], -1)
            x = torch.bmm(sums.view(by_type), weight)
            x = (x + degrees.view(by_type) * bias[:, None]).tanh()
            return self.merge(x.transpose(0, 1).flatten(1))
        merges = narrowed(self.merge.weight).chunk(EDGE_TYPES)
        parts = zip(
            sums.split(inboxes.counts),
            degrees.split(inboxes.counts),
            weight.unbind(),
            bias.unbind(),
            merges,
        )
        sent = [(x @ w + degree * b).tanh() @ merge for x, degree, w, b, merge in parts]
        return Propagate.apply(torch.cat(sent), inboxes.receivers)

    def forward(
        self, h: Tensor, edges: Edges | Inboxes, kept: Tensor | None, scale: Tensor
    ) -> Tensor:
        if isinstance(edges, Inboxes):
            merged = self.merge_norm(self.merge_inboxes(h, edges))
        else:
            merged = self.merge_norm(self.merge(self.receive(h, edges)))
        h = torch.addmm(h, merged, self.output.weight).tanh_()
        if kept is None:
            return self.norm(h)
        return self.norm(h).mul_(kept).mul_(scale)


class Encoder(nn.Module):
    def __init__(self, types: int, width: int, layers: int, for_gpu: bool) -> None:
        super().__init__()
        self.types = nn.Embedding(types, width)
        self.norm = nn.BatchNorm1d(width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(layers))
        self.dropout, self.for_gpu = 0.0, for_gpu
        # As tensors, they let the check run the very kernels that are timed.
        self.register_buffer("rate", torch.tensor(0.0), persistent=False)
        self.register_buffer("scale", torch.tensor(1.0), persistent=False)

    def step(self, layer: nn.Module, h: Tensor, edges: Edges | Inboxes) -> Tensor:
        """Applies a layer, and dropout."""
        if not self.training:
            return layer(h, edges, None, self.scale)
        if not self.for_gpu:
            return layer(h, edges, survivors(h, self.dropout), self.scale)
        if torch.compiler.is_compiling():
            kept = torch.rand(h.shape, device=h.device) >= self.rate
            return layer(h, edges, kept, self.scale)
        return F.dropout(layer(h, edges, None, self.scale), self.dropout)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        h = self.norm(self.types.weight.tanh().index_select(0, batch.types))
        if self.for_gpu:
            h = narrowed(h)
        pooled = max_pool(h, batch)
        for layer in self.layers:
            h = self.step(layer, h, batch.edges)
            pooled = pooled + max_pool(h, batch)
        return h, pooled / (len(self.layers) + 1)


class Pointer(nn.Module):
    """Scores [state, node]. The state's half of the first layer runs once an edit."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.state = Linear(width, 2 * width)
        self.node = Linear(width, 2 * width, bias=False)
        self.hidden = Linear(2 * width, 2 * width)
        self.score = Linear(2 * width, 1)

    def forward(self, state: Tensor, nodes: Tensor, among: Candidates) -> Tensor:
        if among.broadcasts:
            x = (
                self.node(nodes).view(*among.blank.shape, -1)
                + self.state(state)[:, None]
            )
            x = F.elu_(self.hidden(F.elu(x).flatten(0, 1)))
            return self.score.to_scalar(x, True).view_as(among.blank).float()
        shared = self.state(state).index_select(0, among.owners)
        x = F.elu_(torch.addmm(shared, nodes, self.node.weight))
        scores = self.score(F.elu_(self.hidden(x))).flatten().float()
        padded = among.blank.flatten().index_copy(0, among.slots, scores)
        return padded.view_as(among.blank)


class Head(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.hidden = Linear(width, width)
        self.score = Linear(width, classes)

    def forward(self, state: Tensor) -> Tensor:
        return self.score(self.hidden(state).tanh()).float()


class Cell(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.input = Linear(width, 3 * width)
        self.state = Linear(width, 3 * width)

    def forward(self, state: Tensor, x: Tensor) -> Tensor:
        taken, own = self.input, self.state
        if not torch.compiler.is_compiling():
            return torch.gru_cell(
                x, state, taken.weight.T, own.weight.T, taken.bias, own.bias
            )
        # On a GPU, gru_cell is an op that torch.compile can neither trace nor fuse.
        (x_reset, x_update, x_new), (reset, update, new) = (
            taken(x).chunk(3, 1),
            own(state).chunk(3, 1),
        )
        new = (x_new + (x_reset + reset).sigmoid() * new).tanh()
        return new + (x_update + update).sigmoid() * (state - new)


class Stage(nn.Module):
    """One choice of an edit: among classes, among nodes, or both."""

    def __init__(self, width: int, classes: int = 0, points: bool = False) -> None:
        super().__init__()
        if classes:
            self.head = Head(width, classes)
            self.words = nn.Embedding(classes, width)
        if points:
            self.pointer = Pointer(width)


def cross_entropy(scores: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(scores, target, reduction="sum")


class Decoder(nn.Module):
    def __init__(self, width: int, types: int, words: int) -> None:
        super().__init__()
        self.cell = Cell(width)
        self.location = Stage(width, points=True)
        self.op = Stage(width, len(OPERATIONS))
        self.edit_type = Stage(width, types)
        self.value = Stage(width, words, points=True)
        self.sibling = Stage(width, points=True)

    def forward(self, nodes: Tensor, state: Tensor, b: Batch) -> Tensor:
        scores = self.location.pointer(state, nodes, b.locations)
        loss = cross_entropy(scores, b.locations.target)

        # One gather, so that the backward pass fills one node-sized gradient.
        wanted = [b.location, b.values.nodes, b.added_node.clamp(0), b.siblings.nodes]
        location, values, added, siblings = nodes.index_select(
            0, torch.cat(wanted)
        ).split([rows.shape[0] for rows in wanted])

        state = self.cell(state, location)
        loss = loss + cross_entropy(self.op.head(state), b.op)

        state = self.cell(state, self.op.words(b.op))
        loss = loss + cross_entropy(self.edit_type.head(state), b.edit_type)

        typed = self.cell(state, self.edit_type.words(b.edit_type.clamp(0)))
        state = torch.where(b.edit_type[:, None] >= 0, typed, state)
        scores = [self.value.head(state), self.value.pointer(state, values, b.values)]
        loss = loss + cross_entropy(torch.cat(scores, 1), b.values.target)

        word = self.value.words(b.added_word)
        value = torch.where(b.added_node[:, None] >= 0, added, word)
        state = self.cell(state.index_select(0, b.additions), value)
        scores = self.sibling.pointer(state, siblings, b.siblings)
        return loss + cross_entropy(scores, b.siblings.target)


class Katana(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    def __init__(self, case: GraphCase, dropout: float) -> None:
        super().__init__()
        width, layers = case.options["width"], case.options["layers"]
        self.encoder = Encoder(len(case.node_types) + 1, width, layers, case.for_gpu)
        self.decoder = Decoder(width, len(case.edit_types) + 1, case.words)
        self.load_state_dict(read_tensors(case.weights("start")))
        self.set_dropout(dropout)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm1d):
                module.num_batches_tracked = (
                    None  # counting them would take a kernel each
                )

    def set_dropout(self, rate: float) -> None:
        self.encoder.dropout = rate
        self.encoder.rate.fill_(rate)
        self.encoder.scale.fill_(1 / (1 - rate))

    def heavy_modules(self) -> list[nn.Module]:
        """They hold nearly all of a CPU's work, and share code whatever the vocabulary."""
        return [*self.encoder.layers, self.decoder.location.pointer]

    def forward(self, batch: Batch) -> Tensor:
        return self.decoder(*self.encoder(batch), batch) / batch.op.shape[0]
