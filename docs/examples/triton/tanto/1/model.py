"""A Triton model from sources to patches. It calls the model `network`, and needs `tanto` on the PATH."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

NETWORK = Path(__file__).parents[2] / "network" / "1" / "model.onnx"
DTYPES = {"INT32": np.int32, "FP32": np.float32}


class TritonPythonModel:
    def initialize(self, _: dict[str, str]) -> None:
        self.relay = subprocess.Popen(
            ["tanto", "relay", NETWORK], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def finalize(self) -> None:
        self.relay.communicate()

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self.respond(request) for request in requests]

    def respond(self, request: Any) -> Any:
        sources, lines = (
            triton.get_input_tensor_by_name(request, name).as_numpy()
            for name in ("source", "line")
        )
        try:
            patches = [
                self.fix(source.decode(), int(line))
                for source, line in zip(sources, lines, strict=True)
            ]
        except ValueError as error:
            return triton.InferenceResponse(
                output_tensors=[], error=triton.TritonError(str(error))
            )
        return triton.InferenceResponse(
            output_tensors=[triton.Tensor("patches", np.array(patches, dtype=object))]
        )

    def fix(self, source: str, line: int) -> bytes:
        answer, failure = self.exchange({"source": source, "line": line}), None
        while "inputs" in answer:
            inputs = [
                triton.Tensor(
                    t["name"],
                    np.array(t["data"], DTYPES[t["datatype"]]).reshape(t["shape"]),
                )
                for t in answer["inputs"]
            ]
            response = triton.InferenceRequest(
                model_name="network",
                inputs=inputs,
                requested_output_names=answer["wanted"],
                preferred_memory=triton.PreferredMemory(triton.TRITONSERVER_MEMORY_CPU),
            ).exec()
            # A failure has no outputs, which ends this fix and keeps the relay in step.
            failure = response.error().message() if response.has_error() else None
            outputs = [
                {"name": t.name(), "data": t.as_numpy().ravel().tolist()}
                for t in response.output_tensors()
            ]
            answer = self.exchange({"outputs": outputs})
        if "error" in answer:
            raise ValueError(failure or answer["error"])
        return json.dumps(answer["patches"]).encode()

    def exchange(self, message: object) -> Any:
        assert self.relay.stdin and self.relay.stdout
        self.relay.stdin.write(json.dumps(message).encode() + b"\n")
        self.relay.stdin.flush()
        return json.loads(self.relay.stdout.readline())
