"""What the peer's models share."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn


def integers(values: list[int]) -> Tensor:
    return torch.tensor(values, dtype=torch.int64)


def moved(value: Any, device: str) -> Any:
    if isinstance(value, tuple):
        return type(value)(*(moved(field, device) for field in value))
    return value.to(device) if isinstance(value, Tensor) else value


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Reads one of Tanto's files. A module cannot have a child called `type`."""
    return {
        name.replace("decoder.type.", "decoder.edit_type."): tensor
        for name, tensor in load_file(path).items()
    }


class Case(ABC):
    """A folder that bench/compare wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = json.loads((folder / "case.json").read_text())
        self.options = self.record["options"]

    def weights(self, run: str) -> Path:
        return self.folder / run / "model.safetensors"

    @abstractmethod
    def batches(self, rows: list[list[int]], device: str) -> list[Any]:
        """A batch's sizes() gives its samples and its nodes."""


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
