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

# Layers of Tanto's that are one here: their module, their names, the joint name and its axis.
JOINED = [
    ("attention.", ["key", "value", "query", "kinds"], "projection", 1),
    ("earlier.", ["key", "value", "query"], "projection", 1),
    ("memory.", ["key", "value"], "seen", 1),
    ("memory.", ["query", "kinds"], "projection", 1),
    ("chooser.", ["gate", "shift"], "steering", 1),
    ("", ["own", "parent", "children", "previous", "next"], "hidden", 0),
    ("", ["features", "words"], "tables", 0),
]


def integers(values: list[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.int64)


def moved(value: Any, device: str) -> Any:
    if isinstance(value, tuple):
        return type(value)(*(moved(field, device) for field in value))
    if isinstance(value, list):
        return [moved(item, device) for item in value]
    return value.to(device) if isinstance(value, Tensor) else value


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Reads one of Tanto's files. A module cannot have a child called `type`."""
    tensors = {
        name.replace("decoder.type.", "decoder.edit_type."): tensor
        for name, tensor in load_file(path).items()
    }
    for module, parts, joint, axis in JOINED:
        first = f"{parts[0]}.weight"
        for name in [name for name in tensors if name.endswith(module + first)]:
            prefix = name.removesuffix(first)
            for kind, along in (("weight", axis), ("bias", 0)):
                names = [f"{prefix}{part}.{kind}" for part in parts]
                if found := [tensors.pop(name) for name in names if name in tensors]:
                    tensors[f"{prefix}{joint}.{kind}"] = torch.cat(found, along)
    return tensors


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


class Weights:
    """The tensors under one name in a model file, from which modules take their shapes."""

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self.tensors = tensors

    @staticmethod
    def of(case: Case) -> "Weights":
        return Weights(read_tensors(case.weights("start")))

    def at(self, name: str) -> "Weights":
        prefix, items = name + ".", self.tensors.items()
        return Weights(
            {n.removeprefix(prefix): t for n, t in items if n.startswith(prefix)}
        )

    def has(self, name: str) -> bool:
        return bool(self.at(name).tensors)

    def each(self, name: str) -> list["Weights"]:
        numbers = {int(n.partition(".")[0]) for n in self.at(name).tensors}
        return [self.at(f"{name}.{number}") for number in sorted(numbers)]

    def as_linear(self) -> Linear:
        return Linear(*self.tensors["weight"].shape, bias="bias" in self.tensors)

    def linear(self, name: str) -> Linear:
        return self.at(name).as_linear()

    def linears(self, *names: str) -> nn.ModuleDict:
        return nn.ModuleDict({name: self.linear(name) for name in names})

    def embedding(self, name: str) -> nn.Embedding:
        return nn.Embedding(*self.tensors[name + ".weight"].shape)
