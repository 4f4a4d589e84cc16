"""Sums of rows along links, and the padding of packed sequences."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from common import integers
from torch import Tensor

# On a GPU, embedding_bag gives a row's whole sum to one thread, so longer ones are scattered.
LONGEST_BAG = 256


class Sparse(NamedTuple):
    """A sparse matrix of ones, and the op that multiplies by it."""

    method: str  # "bag", "scatter", or "select" where every row has one entry
    columns: Tensor
    offsets: Tensor
    rows: Tensor  # of each entry; empty unless it is scattered


class Links(NamedTuple):
    """A sparse matrix and its transpose."""

    forward: Sparse
    backward: Sparse


def sparse(rows: Tensor, count: int, columns: Tensor, form: str) -> Sparse:
    rows, order = rows.sort(stable=True)
    lengths = rows.bincount(minlength=count)
    if form == "cpu":
        method = "bag"
    elif (lengths == 1).all():
        method = "select"
    else:
        method = "scatter" if lengths.max() > LONGEST_BAG else form
    return Sparse(
        method,
        columns[order],
        F.pad(lengths.cumsum(0), (1, 0)),
        rows if method == "scatter" else integers([]),
    )


def links(
    sources: Tensor, inputs: int, targets: Tensor, outputs: int, form: str
) -> Links:
    return Links(
        sparse(targets, outputs, sources, form), sparse(sources, inputs, targets, form)
    )


def multiply(
    x: Tensor, method: str, columns: Tensor, offsets: Tensor, rows: Tensor
) -> Tensor:
    if method == "bag":
        # Detached, embedding_bag skips the tables that its own backward would need.
        return F.embedding_bag(
            columns, x.detach(), offsets, mode="sum", include_last_offset=True
        )
    taken = x.index_select(0, columns)
    if method == "select":
        return taken
    # torch.compile fuses scatter_add with the gather; index_add in bf16 it does not.
    sums = x.new_zeros(offsets.shape[0] - 1, x.shape[1])
    return sums.scatter_add_(0, rows[:, None].expand_as(taken), taken)


class Propagate(torch.autograd.Function):
    """A sparse product, whose gradient is the product by the transposed links."""

    @staticmethod
    def forward(context: Any, x: Tensor, by: Links) -> Tensor:
        context.method = by.backward.method
        context.save_for_backward(*by.backward[1:])
        return multiply(x, *by.forward)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        saved = context.saved_tensors
        return multiply(gradient.contiguous(), context.method, *saved), None


class Sequences(NamedTuple):
    """How runs of rows that are packed end to end map to a padded tensor."""

    padded: Tensor  # [sequences, longest] of packed rows; padding repeats the last
    packed: Tensor  # each row's place in that, flattened
    mask: Tensor | None  # [sequences, longest], -inf at padding; None without any


def sequences(lengths: Tensor, multiple: int = 1) -> Sequences:
    longest = max(1, -(-int(lengths.max()) // multiple) * multiple)
    real = torch.arange(longest) < lengths[:, None]
    return Sequences(
        (real.flatten().cumsum(0).view_as(real) - 1).clamp(0),
        real.flatten().nonzero().flatten(),
        None if real.all() else torch.zeros(real.shape).masked_fill(~real, -torch.inf),
    )


class Reorder(torch.autograd.Function):
    """A gather whose gradient is the inverse gather, and so needs no atomic adds."""

    @staticmethod
    def forward(
        context: Any, x: Tensor, order: Tensor, inverse: Tensor, mask: Tensor | None
    ) -> Tensor:
        context.save_for_backward(inverse, mask)
        return x.index_select(0, order)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        inverse, mask = context.saved_tensors
        gradient = gradient.index_select(0, inverse)
        if mask is not None:
            gradient = gradient * (mask.view(-1, 1) == 0)
        return gradient, None, None, None


def pad(x: Tensor, of: Sequences) -> Tensor:
    """Returns [sequences, longest, width]. The padding's gradient must be zero."""
    if of.mask is not None:
        x = Reorder.apply(x, of.padded.flatten(), of.packed, None)
    return x.view(*of.padded.shape, -1)


def pack(x: Tensor, of: Sequences) -> Tensor:
    x = x.reshape(of.padded.numel(), -1)
    if of.mask is None:
        return x
    return Reorder.apply(x, of.packed, of.padded.flatten(), of.mask)
