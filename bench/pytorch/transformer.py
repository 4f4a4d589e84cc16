"""The Transformer's layers. Rows stay packed, and are padded for attention alone."""

import torch
import torch.nn.functional as F
from common import Linear
from sparse import Sequences, pack, pad, sequences
from torch import Tensor, nn


def attended(lengths: Tensor, form: str) -> Sequences:
    """A GPU's attention would copy a bias whose rows are no multiple of 8 long."""
    return sequences(lengths, 1 if form == "cpu" else 8)


def norm(x: Tensor) -> Tensor:
    # On a GPU, autocast would widen the result to fp32.
    with torch.autocast(x.device.type, enabled=False):
        return F.layer_norm(x, x.shape[1:])


class Attention(nn.Module):
    def __init__(
        self, width: int, heads: int, kinds: int = 0, crosses: bool = False
    ) -> None:
        super().__init__()
        self.heads = heads
        # Queries and their scores of each kind have a bias. Keys and values come before, and have none.
        self.asking = [width, heads * kinds] if kinds else [width]
        self.projection = Linear(
            width, sum(self.asking) + (0 if crosses else 2 * width)
        )
        self.projection.bias = nn.Parameter(torch.empty(sum(self.asking)))
        if crosses:
            self.seen = Linear(width, 2 * width, bias=False)
        self.output = Linear(width, width)

    def split(self, x: Tensor, of: Sequences, widths: list[int]) -> list[Tensor]:
        """Returns each part as [sequences, heads, longest, -1]."""
        parts = pad(x, of).split(widths, -1)
        return [part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts]

    def forward(
        self,
        x: Tensor,
        queries: Sequences,
        memory: tuple[Tensor, Sequences] | None = None,
        kinds: Tensor | None = None,
        causal: bool = False,
    ) -> Tensor:
        """Kinds are [sequences, queries or 1, keys]; where there are two, booleans."""
        x, width = norm(x), self.asking[0]
        if memory is None:
            keys = queries
            x = torch.addmm(
                F.pad(self.projection.bias, (2 * width, 0)), x, self.projection.weight
            )
            key, value, query, *scores = self.split(
                x, keys, [width, width, *self.asking]
            )
        else:
            keys = memory[1]
            key, value = self.split(self.seen(memory[0]), keys, [width, width])
            query, *scores = self.split(self.projection(x), queries, self.asking)
        mask = None if causal or keys.mask is None else keys.mask[:, None, None]
        if kinds is not None:
            bias = bias_of_pairs(scores[0], kinds[:, None])
            mask = bias if mask is None else bias + mask
        out = F.scaled_dot_product_attention(
            query,
            key,
            value,
            None if mask is None else mask.to(query.dtype).contiguous(),
            is_causal=causal,
        )
        return self.output(pack(out.transpose(1, 2), queries))


def bias_of_pairs(scores: Tensor, kinds: Tensor) -> Tensor:
    if kinds.dtype == torch.bool:
        return torch.where(kinds, scores[..., 1:], scores[..., :1])
    # In fp32, since the gradient adds up many pairs of one kind.
    return scores.float().gather(3, kinds.long().expand(-1, scores.shape[1], -1, -1))


class Feed(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.hidden = Linear(width, hidden)
        self.output = Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.hidden(norm(x)).relu_())


class EncoderLayer(nn.Module):
    def __init__(
        self, width: int, hidden: int, heads: int, kinds: int, dropout: float
    ) -> None:
        super().__init__()
        self.attention, self.feed = Attention(width, heads, kinds), Feed(width, hidden)
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, of: Sequences, kinds: Tensor | None) -> Tensor:
        x = x + self.drop(self.attention(x, of, kinds=kinds))
        return x + self.drop(self.feed(x))


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, kinds: int, dropout: float) -> None:
        super().__init__()
        self.earlier = Attention(width, heads)
        self.memory = Attention(width, heads, kinds, crosses=True)
        self.feed, self.drop = Feed(width, 4 * width), nn.Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        steps: Sequences,
        memory: tuple[Tensor, Sequences],
        kinds: Tensor | None,
    ) -> Tensor:
        x = x + self.drop(self.earlier(x, steps, causal=True))
        x = x + self.drop(self.memory(x, steps, memory, kinds))
        return x + self.drop(self.feed(x))


class Stack(nn.Module):
    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
