"""What the stages of one run share: its options, its clock and its three result files."""

import argparse
import json
import os
import signal
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from processes import Process
from summary import summarise

BUNDLE = Path(__file__).resolve().parent.parent
DATA = BUNDLE / "data"
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))

# A model's small and large batch.
BATCHES = {"katana": (10, 2048), "tanto": (32, 512), "seq2seq": (32, 1024)}
# With this, only --batch closes a batch of lines.
NO_NODE_BUDGET = str(1 << 24)


@dataclass(frozen=True)
class Workload:
    model: str
    batch: int
    precision: str


def with_cuda_libraries() -> dict[str, str]:
    """Many hosts have cuBLAS and NCCL only among PyTorch's packages, or inside a toolkit."""
    packages = Path(sysconfig.get_path("purelib"))
    found = [
        str(folder)
        for folder in (*sorted(packages.glob("nvidia/*/lib")), TOOLKIT / "lib64")
        if any(folder.glob("libcublas.so.*")) or any(folder.glob("libnccl.so.2"))
    ]
    path = filter(None, [os.environ.get("LD_LIBRARY_PATH"), *found])
    return {**os.environ, "LD_LIBRARY_PATH": ":".join(path)}


class Session:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.began = options, scratch, time.monotonic()
        self.environment = with_cuda_libraries()
        self.results: list[dict[str, Any]] = []
        self.unfinished: list[Process] = []
        # Another run into the same folder adds to it, so that stages can be run one by one.
        options.out.mkdir(parents=True, exist_ok=True)
        with (options.out / "results.jsonl").open("a+") as earlier:
            earlier.seek(0)
            self.earlier = [json.loads(line) for line in earlier]

    def workloads(self) -> list[Workload]:
        """In order of importance."""
        found = []
        for precision in self.options.precisions:
            for model in self.options.models:
                named = dict(zip(("small", "large"), BATCHES[model]))
                sizes = [int(named.get(size, size)) for size in self.options.batches]
                found += [Workload(model, size, precision) for size in sizes]
        return list(dict.fromkeys(found))

    def deadline(self, seconds: float) -> float:
        """The end of a stage's time, which --patience stretches, or of the whole run's."""
        end = time.monotonic() + seconds * self.options.patience
        return float(min(end, self.began + self.options.limit * self.options.patience))

    def say(self, text: str) -> None:
        print(f"[{time.monotonic() - self.began:3.0f}s] {text}", flush=True)

    def start(
        self, command: list[Any], environment: dict[str, str] | None = None
    ) -> Process:
        process = Process(
            list(map(str, command)), environment or self.environment, self.scratch
        )
        self.unfinished.append(process)
        return process

    def finish(self, process: Process, deadline: float) -> Process:
        process.signal(signal.SIGCONT)
        self.append("log.txt", process.finish(deadline))
        self.unfinished.remove(process)
        return process

    def run(self, command: list[Any], deadline: float, **variables: str) -> Process:
        return self.finish(self.start(command, self.environment | variables), deadline)

    def append(self, name: str, text: str) -> None:
        with (self.options.out / name).open("a") as file:
            file.write(text)

    def record(self, stage: str, error: str | None = None, **fields: Any) -> None:
        result = {"stage": stage, **fields, **({"error": error} if error else {})}
        self.results.append(result)
        self.append("results.jsonl", json.dumps(result) + "\n")
        (self.options.out / "summary.txt").write_text(self.summary())

    def summary(self) -> str:
        return summarise(self.earlier + self.results)

    def close(self) -> None:
        for process in list(self.unfinished):
            self.finish(process, 0)
