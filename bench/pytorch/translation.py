"""The models that rewrite a line. Modules are named as in Tanto's model files, but see common.JOINED."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from common import Case, Linear, WrittenCase, integers, narrowed, read_tensors
from sparse import Sequences
from torch import Tensor, nn
from transformer import DecoderLayer, EncoderLayer, Stack, attended, norm

START, END = 0, ord("\n")


class Runs(NamedTuple):
    """Sequences, packed end to end."""

    pieces: Tensor
    positions: Tensor
    layout: Sequences


class Batch(NamedTuple):
    views: Runs
    steps: Runs
    targets: Tensor
    in_line: Tensor  # [samples, 1, longest view]
    pointers: Tensor  # [2, samples] of places in the padded views
    pointed: Tensor  # [2, samples] of packed rows
    owners: Tensor  # each step's sample

    def sizes(self) -> tuple[int, int]:
        return len(self.in_line), len(self.views.pieces) + len(self.steps.pieces)


def runs(pieces: list[list[int]], positions: list[range], last: int, form: str) -> Runs:
    return Runs(
        integers([piece for run in pieces for piece in run]),
        integers([at for run in positions for at in run]).clamp(max=last),
        attended(integers([len(run) for run in pieces]), form),
    )


class LineCase(WrittenCase):
    def collate(self, described: list[dict[str, Any]]) -> Batch:
        window = self.options["rows"]
        last = window + max(window, self.options["max-line"] + 1) - 1

        def places(start: int, count: int) -> range:
            return range(window + start, window + start + count)

        views = runs(
            [s["pieces"] for s in described],
            [places(-s["first"], len(s["pieces"])) for s in described],
            last,
            self.form,
        )
        steps = runs(
            [[START, *s["written"]] for s in described],
            [places(s["pointers"][0], len(s["written"]) + 1) for s in described],
            last,
            self.form,
        )
        first, end = (
            integers([s[key] for s in described]) for key in ("first", "last")
        )
        columns = torch.arange(views.layout.padded.shape[1])
        pointers = first + torch.tensor([s["pointers"] for s in described]).T
        return Batch(
            views,
            steps,
            integers([piece for s in described for piece in [*s["written"], END]]),
            ((columns >= first[:, None]) & (columns <= end[:, None]))[:, None],
            pointers,
            views.layout.padded.gather(1, pointers.T).T,
            steps.layout.packed // steps.layout.padded.shape[1],
        )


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
        heads = width // 64 if width >= 256 else max(1, width // 32)
        # A context model's decoder tells the line's pieces from those around it.
        self.kinds = 2 if case.options["rows"] else 0
        self.encoder = Stack(
            [EncoderLayer(width, 4 * width, heads, 0, dropout) for _ in layers]
        )
        self.decoder = Stack(
            [DecoderLayer(width, heads, self.kinds, dropout) for _ in layers]
        )
        names = ["start", "end"] if case.options["model"].startswith("edits") else []
        self.pointers = nn.ModuleDict({name: Pointer(width) for name in names})
        self.writer, self.drop = Writer(), nn.Dropout(dropout)
        self.scatters = case.form == "scatter"
        self.load_state_dict(weights)

    def heavy_modules(self) -> list[nn.Module]:
        return [*self.encoder.layers, *self.decoder.layers, self.writer]

    def look_up(self, table: nn.Embedding, rows: Tensor) -> Tensor:
        """An embedding's gradient sorts the rows, and that of index_select scatters them."""
        return table.weight.index_select(0, rows) if self.scatters else table(rows)

    def embed(self, of: Runs) -> Tensor:
        return norm(
            narrowed(
                self.look_up(self.pieces, of.pieces)
                + self.look_up(self.positions, of.positions)
            )
        )

    def forward(self, batch: Batch) -> Tensor:
        rows = self.drop(self.embed(batch.views))
        for layer in self.encoder.layers:
            rows = layer(rows, batch.views.layout, None)
        rows, x, losses = norm(rows), self.embed(batch.steps), []
        for i, pointer in enumerate(self.pointers.values()):
            scores = pointer.score(rows).flatten()[batch.views.layout.padded].float()
            scores = scores.masked_fill(~batch.in_line[:, 0], -torch.inf)
            losses.append(F.cross_entropy(scores, batch.pointers[i], reduction="sum"))
            carried = pointer.carry(rows.index_select(0, batch.pointed[i]))
            x = x + carried.index_select(0, batch.owners)
        x, kinds = self.drop(x), batch.in_line if self.kinds else None
        for layer in self.decoder.layers:
            x = layer(x, batch.steps.layout, (rows, batch.views.layout), kinds)
        losses.append(self.writer(x, self.pieces.weight, batch.targets))
        return torch.stack(losses).sum() / len(batch.in_line)
