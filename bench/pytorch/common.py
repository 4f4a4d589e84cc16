"""What the peer's models share."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

# How a model is written: the fastest way on a CPU, or a GPU's way with one of two ops for its sums.
FORMS = ["cpu", "bag", "scatter"]

# Tanto's names that a PyTorch module cannot have, and those that go with them.
RENAMED = {
    "decoder.type.": "decoder.edit_type.",
    ".parent.": ".senders.0.",
    ".children.": ".senders.1.",
    ".previous.": ".senders.2.",
    ".next.": ".senders.3.",
}


def integers(values: list[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.int64)


def moved(value: Any, device: str) -> Any:
    if isinstance(value, tuple):
        return type(value)(*(moved(field, device) for field in value))
    return value.to(device) if isinstance(value, Tensor) else value


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Reads one of Tanto's files."""
    tensors = load_file(path)
    for old, new in RENAMED.items():
        tensors = {name.replace(old, new): t for name, t in tensors.items()}
    return dict(tensors)


def narrowed(x: Tensor) -> Tensor:
    """Rounds x to autocast's type, so that the sums and norms after it stay in that type."""
    device = x.device.type
    if torch.is_autocast_enabled(device):
        return x.to(torch.get_autocast_dtype(device))
    return x


class Case(ABC):
    """A folder that bench/compare wrote."""

    def __init__(self, folder: Path, form: str) -> None:
        self.folder, self.form, self.for_gpu = folder, form, form != "cpu"
        self.record = json.loads((folder / "case.json").read_text())
        self.options = self.record["options"]

    def weights(self, run: str) -> Path:
        return self.folder / run / "model.safetensors"

    @abstractmethod
    def batches(self, rows: list[list[int]], device: str) -> list[Any]:
        """A batch's sizes() gives its samples and its nodes."""


class WrittenCase(Case):
    """A case whose batches are files."""

    def batches(self, rows: list[list[int]], device: str) -> list[Any]:
        paths = (self.folder / "batches" / f"{number}.json" for (number,) in rows)
        return [moved(self.collate(json.loads(p.read_text())), device) for p in paths]

    @abstractmethod
    def collate(self, described: Any) -> Any: ...


class Linear(nn.Module):
    def __init__(self, *shape: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(shape))
        bias_shape = (*shape[:-2], shape[-1])
        self.bias: Any = nn.Parameter(torch.empty(bias_shape)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return x @ self.weight
        return torch.addmm(self.bias, x, self.weight)

    def to_scalar(self, x: Tensor, for_gpu: bool) -> Tensor:
        """Applies a layer with one output. Written as a sum, it fuses with the op before."""
        if for_gpu and torch.compiler.is_compiling():
            return (x * self.weight.T).sum(1, keepdim=True) + self.bias
        return self.forward(x)

    def aligned(self, x: Tensor, for_gpu: bool) -> Tensor:
        """Applies a wide layer. cuBLAS's fast kernels need a multiple of 8 outputs."""
        outputs = self.weight.shape[1]
        if not for_gpu or outputs % 8 == 0:
            return self.forward(x)
        spare = (0, -outputs % 8)
        return torch.addmm(F.pad(self.bias, spare), x, F.pad(self.weight, spare))[
            :, :outputs
        ]


def project(x: Tensor, layers: list[Linear]) -> Tensor:
    """Applies several layers in one product, and returns their results side by side."""
    if len(layers) == 1:
        return layers[0](x)
    weight = torch.cat([layer.weight for layer in layers], 1)
    if all(layer.bias is None for layer in layers):
        return x @ weight
    biases = [
        weight.new_zeros(layer.weight.shape[1]) if layer.bias is None else layer.bias
        for layer in layers
    ]
    return torch.addmm(torch.cat(biases), x, weight)
