"""Fix a line with ONNX Runtime running the network, and `tanto relay` doing the rest.

tanto export builtin --format onnx -o tanto.onnx
python onnx_fix.py tanto.onnx cart.js 3
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

DTYPES = {"INT32": np.int32, "FP32": np.float32}


def main(model: str, path: str, line: str) -> None:
    network = onnxruntime.InferenceSession(model)
    relay = subprocess.Popen(
        ["tanto", "relay", model], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )

    def exchange(message: object) -> Any:
        assert relay.stdin and relay.stdout
        relay.stdin.write(json.dumps(message).encode() + b"\n")
        relay.stdin.flush()
        return json.loads(relay.stdout.readline())

    source = Path(path).read_bytes()
    answer = exchange({"source": source.decode(), "line": int(line), "top": 1})
    while "inputs" in answer:
        inputs = {
            t["name"]: np.array(t["data"], DTYPES[t["datatype"]]).reshape(t["shape"])
            for t in answer["inputs"]
        }
        outputs = zip(
            answer["wanted"], network.run(answer["wanted"], inputs), strict=True
        )
        answer = exchange(
            {
                "outputs": [
                    {"name": name, "data": data.ravel().tolist()}
                    for name, data in outputs
                ]
            }
        )
    relay.communicate()

    if not answer.get("patches"):
        sys.exit(answer.get("error", "The model has no patch for this line."))
    best = answer["patches"][0]
    sys.stdout.buffer.write(
        source[: best["start"]] + best["text"].encode() + source[best["end"] :]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
