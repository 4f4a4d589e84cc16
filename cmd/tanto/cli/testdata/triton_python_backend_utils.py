"""A stand-in for the part of Triton's Python API that the example uses. It runs `network` with ONNX Runtime."""

from dataclasses import dataclass
from typing import Any

import onnxruntime

TRITONSERVER_MEMORY_CPU = 0
PreferredMemory = int
TritonError = str
models: dict[str, onnxruntime.InferenceSession] = {}


@dataclass
class Tensor:
    label: str
    array: Any

    def name(self) -> str:
        return self.label

    def as_numpy(self) -> Any:
        return self.array


class InferenceResponse:
    def __init__(self, output_tensors: list[Tensor], error: str | None = None) -> None:
        self.output_tensors = lambda: output_tensors
        self.has_error = lambda: error is not None
        self.error = lambda: error


@dataclass
class InferenceRequest:
    model_name: str
    inputs: list[Tensor]
    requested_output_names: list[str]
    preferred_memory: int = 0

    def exec(self) -> InferenceResponse:
        arrays = models[self.model_name].run(
            self.requested_output_names, {t.label: t.array for t in self.inputs}
        )
        return InferenceResponse(list(map(Tensor, self.requested_output_names, arrays)))


def get_input_tensor_by_name(request: InferenceRequest, name: str) -> Tensor:
    return next(t for t in request.inputs if t.label == name)
