"""The stages that run Tanto alone. Each has a time limit of its own, in seconds."""

import json
import math
import re
import shutil
import subprocess
from typing import Any

from session import BUNDLE, DATA, NO_NODE_BUDGET, TOOLKIT, Session, Workload

TANTO = BUNDLE / "tanto"
TWO_RANKS = ["mpirun", "--allow-run-as-root", "-n", "2", "--bind-to", "none"]


def tool(name: str) -> str | None:
    return shutil.which(name) or shutil.which(TOOLKIT / "bin" / name)


def open_device(s: Session) -> bool:
    if s.options.compile:
        module = str(s.scratch / "module.fatbin")
        script = ["sh", BUNDLE / "kernels/cuda/compile.sh", module]
        if failure := s.run(
            script, s.deadline(180), NVCC=tool("nvcc") or "nvcc"
        ).failure:
            s.record("device", failure)
            return False
        s.environment["TANTO_CUDA_MODULE"] = module
    process = s.run([TANTO, "devices", "--device", "cuda", "--json"], s.deadline(60))
    name = None if process.failure else json.loads(process.output())["name"]
    s.record("device", process.failure, device=name)
    return name is not None


def run_tests(
    s: Session,
    stage: str,
    name: str,
    command: list[Any],
    seconds: float,
    **variables: str,
) -> None:
    process = s.run([*command, "-test.v"], s.deadline(seconds), **variables)
    passed, failed = (
        re.findall(rf"^--- {word}: (\S+)", process.output(), re.MULTILINE)
        for word in ("PASS", "FAIL")
    )
    error = "failed: " + ", ".join(failed) if failed else process.failure
    s.record(
        stage,
        error or (None if passed else "no test ran"),
        name=name,
        passed=len(passed),
    )


def conformance(s: Session) -> None:
    command = [BUNDLE / "conformance.test", "-test.run", s.options.tests]
    run_tests(s, "conformance", "tests", command, 90, TANTO_TEST_DEVICE="cuda")


def featurise(s: Session) -> None:
    """Restores the files that the archive leaves out, so that no timed step parses."""
    if failure := s.run([TANTO, "bench-data", DATA], s.deadline(30)).failure:
        s.record("data", failure)


def bench_command(s: Session, w: Workload) -> list[Any]:
    command: list[Any] = [TANTO, "bench", "--device", "cuda", "--model", w.model]
    command += ["--batch", w.batch, "--precision", w.precision, "--json"]
    command += ["--time", f"{2 * s.options.seconds}s", "--prepacked", 1]
    if w.model != "katana":
        command += ["--data", DATA]
    if w.model == "seq2seq":
        command += ["--node-budget", NO_NODE_BUDGET]
    return command


def speed(s: Session) -> None:
    end = s.deadline(120)
    featurise(s)
    for w in s.workloads():
        process = s.run(bench_command(s, w), min(end, s.deadline(30)))
        figures = {} if process.failure else json.loads(process.output())
        s.record("speed", process.failure, **vars(w) | figures)


def train(s: Session) -> None:
    end, steps = s.deadline(100), s.options.steps
    length = ["--steps", steps] if steps else ["--epochs", 2]
    for model in (m for m in s.options.models if m != "seq2seq"):
        for precision in ("fp32", "bf16"):
            run = s.scratch / f"{model}-{precision}"
            command = [
                TANTO,
                "train",
                DATA,
                "-o",
                run,
                "--device",
                "cuda",
                "--model",
                model,
                "--precision",
                precision,
                *length,
            ]
            failure, last = s.run(command, min(end, s.deadline(45))).failure, {}
            if not failure:
                last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
            figures = {key: last.get(key) for key in ("step", "loss", "valid_loss")}
            s.record("train", failure, model=model, precision=precision, **figures)


def sanitizer(s: Session) -> None:
    program = tool("compute-sanitizer")
    if program is None:
        s.record("sanitizer", skipped="compute-sanitizer is not installed")
        return
    for name in ("memcheck", "racecheck"):
        # Tanto checks each call's status itself, and some tests ask for a failure.
        command: list[Any] = [
            program,
            "--tool",
            name,
            "--error-exitcode",
            1,
            "--report-api-errors",
            "no",
            "--print-limit",
            20,
        ]
        command += [BUNDLE / "conformance.test", "-test.run", s.options.sanitize]
        run_tests(s, "sanitizer", name, command, 55, TANTO_TEST_DEVICE="cuda")


def compare_ranks(s: Session, model: str, end: float) -> str | None:
    """Says how a few steps on two GPUs differ from the same steps on one CPU, if they do."""
    flags = ["--width=16", "--layers=1", "--batch=7", "--steps=4", "--warmup=0"]
    logs = []
    for device, launcher in (("cpu", []), ("cuda", TWO_RANKS)):
        run = s.scratch / f"{model}-ranks-{device}"
        command = [*launcher, TANTO, "train", DATA, "-o", run, "--model", model]
        if failure := s.run(
            [*command, "--device", device, "--dropout=0.2", *flags], end
        ).failure:
            return failure
        logs.append(map(json.loads, (run / "metrics.jsonl").read_text().splitlines()))
    for want, got in zip(*logs, strict=True):
        for key in ("loss", "gradient_norm", "valid_loss"):
            if not math.isclose(got.get(key, 0), want.get(key, 0), rel_tol=2e-4):
                return f"step {want['step']} has {key} {got[key]}, and {want[key]} on one CPU"
    return None


def ranks(s: Session) -> None:
    listed = (
        tool("nvidia-smi")
        and subprocess.run(
            ["nvidia-smi", "-L"],
            capture_output=True,
            text=True,
            timeout=20,
            check=False,
        ).stdout
    )
    if len(re.findall("^GPU", listed or "", re.MULTILINE)) < 2 or not shutil.which(
        "mpirun"
    ):
        s.record("ranks", skipped="it needs two GPUs and mpirun")
        return
    end = s.deadline(60)
    for model in ("katana", "tanto"):
        failure = compare_ranks(s, model, end)
        s.record("ranks", failure, name=model, passed=int(not failure))
    largest = max(s.workloads(), key=lambda w: w.batch)
    process = s.run([*TWO_RANKS, *bench_command(s, largest)], s.deadline(30))
    figures = {} if process.failure else json.loads(process.output())
    s.record("ranks", process.failure, **figures | {"name": "bench"})
