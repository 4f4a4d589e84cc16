"""The models that rewrite a line. Modules are named and shaped as in Tanto's model files.

Rows stay packed, and are padded for attention alone.
"""

import json
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from common import Case, Linear, integers, moved, read_tensors
from torch import Tensor, nn

START, END = 0, ord("\n")


class Runs(NamedTuple):
    """Sequences, packed end to end."""

    pieces: Tensor
    positions: Tensor
    padded: Tensor  # [sequences, longest] of packed rows
    packed: Tensor  # each row's place in that, flattened
    mask: Tensor | None  # added to the scores of these keys; None without padding


class Batch(NamedTuple):
    views: Runs
    steps: Runs
    targets: Tensor
    in_line: Tensor  # [samples, 1, 1, longest view]
    pointers: Tensor  # [2, samples] of places in the padded views
    pointed: Tensor  # [2, samples] of packed rows
    owners: Tensor  # each step's sample

    def sizes(self) -> tuple[int, int]:
        return len(self.in_line), len(self.views.pieces) + len(self.steps.pieces)


def runs(pieces: list[list[int]], positions: list[range], last: int) -> Runs:
    lengths = integers([len(run) for run in pieces])
    real = torch.arange(int(lengths.max())) < lengths[:, None]
    mask = torch.zeros(real.shape).masked_fill(~real, -torch.inf)[:, None, None]
    return Runs(
        integers([piece for run in pieces for piece in run]),
        integers([at for run in positions for at in run]).clamp(max=last),
        real.flatten().cumsum(0).view_as(real) - 1,
        real.flatten().nonzero().flatten(),
        None if real.all() else mask,
    )


class LineCase(Case):
    def batches(self, rows: list[list[int]], device: str) -> list[Batch]:
        described = json.loads((self.folder / "batches.json").read_text())
        return [moved(self.collate(described[number]), device) for (number,) in rows]

    def collate(self, samples: list[dict[str, Any]]) -> Batch:
        window = self.options["rows"]
        last = window + max(window, self.options["max-line"] + 1) - 1

        def places(start: int, count: int) -> range:
            return range(window + start, window + start + count)

        views = runs(
            [s["pieces"] for s in samples],
            [places(-s["first"], len(s["pieces"])) for s in samples],
            last,
        )
        steps = runs(
            [[START, *s["written"]] for s in samples],
            [places(s["pointers"][0], len(s["written"]) + 1) for s in samples],
            last,
        )
        first, end = (integers([s[key] for s in samples]) for key in ("first", "last"))
        columns = torch.arange(views.padded.shape[1])
        pointers = first + torch.tensor([s["pointers"] for s in samples]).T
        return Batch(
            views,
            steps,
            integers([piece for s in samples for piece in [*s["written"], END]]),
            ((columns >= first[:, None]) & (columns <= end[:, None]))[:, None, None],
            pointers,
            views.padded.gather(1, pointers.T).T,
            steps.packed // steps.padded.shape[1],
        )


def norm(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[1:])


class Attention(nn.Module):
    def __init__(self, width: int, kinds: bool = False) -> None:
        super().__init__()
        self.heads = width // 64 if width >= 256 else max(1, width // 32)
        self.query = Linear(width, width)
        self.key = Linear(width, width, bias=False)
        self.value = Linear(width, width, bias=False)
        self.output = Linear(width, width)
        self.kinds = Linear(width, 2 * self.heads) if kinds else None

    def split(self, x: Tensor, of: Runs) -> Tensor:
        if of.mask is not None:
            x = x.index_select(0, of.padded.flatten())
        return x.view(*of.padded.shape, self.heads, -1).transpose(1, 2)

    def forward(
        self,
        x: Tensor,
        queries: Runs,
        memory: Tensor | None = None,
        batch: Batch | None = None,
        causal: bool = False,
    ) -> Tensor:
        x = norm(x)
        seen, keys = (x, queries) if batch is None else (memory, batch.views)
        query = self.split(self.query(x), queries)
        mask = None if causal else keys.mask
        if self.kinds is not None and batch is not None:
            around, inside = self.split(self.kinds(x), queries).chunk(2, -1)
            bias = torch.where(batch.in_line, inside, around)
            mask = bias if mask is None else bias + mask
        out = F.scaled_dot_product_attention(
            query,
            self.split(self.key(seen), keys),
            self.split(self.value(seen), keys),
            None if mask is None else mask.to(query.dtype),
            is_causal=causal,
        )
        out = out.transpose(1, 2).reshape(-1, x.shape[1])
        if queries.mask is not None:
            out = out.index_select(0, queries.packed)
        return self.output(out)


class Feed(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = Linear(width, 4 * width)
        self.output = Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.hidden(norm(x)).relu_())


class EncoderLayer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.feed = Attention(width), Feed(width)
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        x = x + self.drop(self.attention(x, batch.views))
        return x + self.drop(self.feed(x))


class DecoderLayer(nn.Module):
    def __init__(self, width: int, dropout: float, kinds: bool) -> None:
        super().__init__()
        self.earlier, self.memory = Attention(width), Attention(width, kinds)
        self.feed, self.drop = Feed(width), nn.Dropout(dropout)

    def forward(self, x: Tensor, memory: Tensor, batch: Batch) -> Tensor:
        x = x + self.drop(self.earlier(x, batch.steps, causal=True))
        x = x + self.drop(self.memory(x, batch.steps, memory, batch))
        return x + self.drop(self.feed(x))


class Stack(nn.Module):
    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)


class Pointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = Linear(width, 1, bias=False)
        self.carry = Linear(width, width, bias=False)


class Writer(nn.Module):
    """The loss of the decoder's pieces, as a module so that it can be compiled."""

    def forward(self, x: Tensor, table: Tensor, targets: Tensor) -> Tensor:
        return F.cross_entropy(F.linear(norm(x), table), targets, reduction="sum")


class Translator(nn.Module):
    """Maps a batch to its mean loss, starting from the case's weights."""

    def __init__(self, case: Case, dropout: float) -> None:
        super().__init__()
        weights = read_tensors(case.weights("start"))
        width, layers = case.options["width"], range(case.options["layers"])
        self.pieces = nn.Embedding(*weights["pieces.weight"].shape)
        self.positions = nn.Embedding(*weights["positions.weight"].shape)
        self.encoder = Stack([EncoderLayer(width, dropout) for _ in layers])
        self.decoder = Stack(
            [DecoderLayer(width, dropout, case.options["rows"] > 0) for _ in layers]
        )
        names = ["start", "end"] if case.options["model"].startswith("edits") else []
        self.pointers = nn.ModuleDict({name: Pointer(width) for name in names})
        self.writer, self.drop = Writer(), nn.Dropout(dropout)
        self.load_state_dict(weights)

    def heavy_modules(self) -> list[nn.Module]:
        return [*self.encoder.layers, *self.decoder.layers, self.writer]

    def embed(self, of: Runs) -> Tensor:
        return norm(self.pieces(of.pieces) + self.positions(of.positions))

    def forward(self, batch: Batch) -> Tensor:
        rows = self.drop(self.embed(batch.views))
        for layer in self.encoder.layers:
            rows = layer(rows, batch)
        rows, x, losses = norm(rows), self.embed(batch.steps), []
        for i, pointer in enumerate(self.pointers.values()):
            scores = pointer.score(rows).flatten()[batch.views.padded].float()
            scores = scores.masked_fill(~batch.in_line[:, 0, 0], -torch.inf)
            losses.append(F.cross_entropy(scores, batch.pointers[i], reduction="sum"))
            carried = pointer.carry(rows.index_select(0, batch.pointed[i]))
            x = x + carried.index_select(0, batch.owners)
        x = self.drop(x)
        for layer in self.decoder.layers:
            x = layer(x, rows, batch)
        losses.append(self.writer(x, self.pieces.weight, batch.targets))
        return torch.stack(losses).sum() / len(batch.in_line)
