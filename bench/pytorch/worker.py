"""Times whole steps on one batch for gpu-check, which runs many of these at once.

A worker compiles and warms up, prints {"ready": true}, and waits for a line on its input.
Then it has the machine to itself, and prints a JSON line for each mode of each job.
"""

import argparse
import fcntl
import gc
import json
import math
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import agreement
import torch
from steps import Runner, Setting, Step, compilations, open_case, report, use_device

FEWEST_STEPS = 5


def release_memory() -> None:
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()


def when_memory_allows(work: Callable[[], None]) -> None:
    """The other workers warm up on the same GPU, and hold their memory only while they do."""
    while True:
        try:
            return work()
        except RuntimeError as error:
            if "out of memory" not in str(error):
                raise
        print("out of GPU memory; trying again", file=sys.stderr, flush=True)
        gc.collect()
        release_memory()
        time.sleep(random.uniform(1, 4))


def allow_tf32(allowed: bool) -> None:
    torch.set_float32_matmul_precision("high" if allowed else "highest")


@cache
def first_batch(folder: Path, size: int, form: str, device: str) -> Any:
    case = open_case(folder, form)
    return case.batches(case.record["timed"][str(size)][:1], device)[0]


def reference(folder: Path, size: int, device: str) -> agreement.FirstStep:
    """The first step in fp32, in the form that `peer.py check` compares with Tanto.

    Whichever worker needs it first computes it for all.
    """
    path = folder / f"reference-{size}.pt"
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            allow_tf32(False)
            runner = Runner(
                open_case(folder, "cpu"), Setting(device, "fp32", "eager"), 0
            )
            batch = first_batch(folder, size, "cpu", device)
            step = agreement.first_step(runner, lambda: runner.train(batch))
            torch.save(tuple(step), path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
    return agreement.FirstStep(*torch.load(path))


def seconds_per_step(step: Step, seconds: float, device: str) -> tuple[float, int]:
    """The host waits for the device only before and after all the steps."""

    def run(count: int) -> float:
        torch.get_device_module(device).synchronize()
        began = time.perf_counter()
        for _ in range(count):
            result = step()
        torch.get_device_module(device).synchronize()
        took = time.perf_counter() - began
        if not result.isfinite().all():
            raise ArithmeticError("the loss is not finite")
        return took / count

    run(1)
    count = max(FEWEST_STEPS, math.ceil(seconds / run(FEWEST_STEPS)))
    return run(count), count


@dataclass
class Job:
    """One model in one form, timed in modes that share their compiled code."""

    folder: Path
    device: str
    batch: int
    precision: str
    form: str
    modes: list[str]

    def report(self, mode: str, **fields: Any) -> None:
        report(
            batch=self.batch,
            precision=self.precision,
            form=self.form,
            mode=mode,
            **fields,
        )

    def fail(self, modes: list[str]) -> None:
        traceback.print_exc()
        error = sys.exception()
        for mode in modes:
            self.report(mode, error=f"{type(error).__name__}: {error}"[:500])

    def warm_up(self) -> None:
        """Compiles, and checks the very kernels that are timed, with a dropout rate of 0."""
        began, case = time.monotonic(), open_case(self.folder, self.form)
        setting = Setting(self.device, self.precision, self.modes[0], static=True)
        self.inputs = first_batch(self.folder, self.batch, self.form, self.device)
        self.runner = Runner(case, setting, 0)
        allow_tf32(self.precision != "fp32")
        got = agreement.first_step(self.runner, self.step)
        if case.options["dropout"]:
            self.runner.model.set_dropout(case.options["dropout"])
        self.step()
        release_memory()
        self.errors = agreement.first_errors(
            got, reference(self.folder, self.batch, self.device)
        )
        self.warm_up_seconds = time.monotonic() - began

    def step(self) -> torch.Tensor:
        return self.runner.train(self.inputs)

    def measure(self, mode: str, seconds: float) -> None:
        allow_tf32(self.precision != "fp32")
        on_gpu, step = self.device == "cuda", self.step
        if on_gpu:
            torch.cuda.reset_peak_memory_stats()
        compiled = compilations()
        if mode.endswith("graphs"):
            (step,) = self.runner.capture([step])
        took, steps = seconds_per_step(step, seconds, self.device)
        if compilations() != compiled:
            raise RuntimeError("torch.compile ran again during the timing")
        graphs, nodes = self.inputs.sizes()
        self.report(
            mode,
            ms_per_step=1e3 * took,
            graphs_per_second=graphs / took,
            nodes_per_second=nodes / took,
            steps=steps,
            device_bytes=torch.cuda.max_memory_allocated() if on_gpu else 0,
            warm_up_seconds=self.warm_up_seconds,
            errors=self.errors,
            mismatches=agreement.mismatches(self.errors, self.precision),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument(
        "jobs", type=json.loads, help="a JSON list of Job's last four fields"
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--seconds", type=float, default=0.5)
    arguments = parser.parse_args()
    use_device(arguments.device)

    ready = []
    for fields in arguments.jobs:
        job = Job(arguments.case, arguments.device, **fields)
        try:
            when_memory_allows(job.warm_up)
            ready.append(job)
        except Exception:  # noqa: BLE001 (the other jobs still count)
            job.fail(job.modes)
        release_memory()
    # A capture may collect garbage, which takes long among all that the compiler has left.
    gc.collect()
    gc.freeze()
    release_memory()
    report(ready=True)
    if not sys.stdin.readline():
        return
    # A failed capture can spoil the process, so the modes without one come first.
    runs = [(job, mode) for job in ready for mode in job.modes]
    for job, mode in sorted(runs, key=lambda run: run[1].endswith("graphs")):
        try:
            job.measure(mode, arguments.seconds)
        except Exception:  # noqa: BLE001 (the other jobs still count)
            job.fail([mode])
        job.runner.adam.zero_grad()  # a captured gradient would keep its graph's memory
        release_memory()
    os._exit(0)  # Python's own exit takes seconds, and the next worker is waiting


if __name__ == "__main__":
    main()
