"""The PyTorch peer: checks itself against a case, or times it. Prints JSON lines."""

import argparse
import itertools
import os
import resource
import sys
import time
from pathlib import Path

import agreement
import torch
from common import FORMS, Case
from steps import MODES, Runner, Setting, compilations, open_case, report, use_device

# Without a wait after so many steps, the host would queue far more than the time allows.
QUEUED_STEPS = 64
USUAL_FORM = {"cpu": "cpu", "cuda": "scatter"}


def check(arguments: argparse.Namespace) -> None:
    forms, failures = arguments.forms or [USUAL_FORM[arguments.device]], []
    for folder, precision, mode, form in itertools.product(
        arguments.cases, arguments.precisions, arguments.modes, forms
    ):
        found = agreement.errors(
            open_case(folder, form), Setting(arguments.device, precision, mode)
        )
        if wrong := agreement.mismatches(found, precision):
            failures.append(
                f"PyTorch ({precision}, {mode}, {form}) disagrees with Tanto on {folder}: "
                + "; ".join(wrong)
            )
        report(
            data=folder.name,
            torch=torch.__version__,
            device=arguments.device,
            precision=precision,
            mode=mode,
            form=form,
            errors=found,
            mismatches=wrong,
        )
    if failures:
        sys.exit("\n".join(failures))


def measure(
    runner: Runner, case: Case, size: int, inference: bool, seconds: float
) -> dict[str, float]:
    on_gpu = runner.setting.device == "cuda"

    def now() -> float:
        if on_gpu:
            torch.cuda.synchronize()
        return time.perf_counter()

    batches = case.batches(case.record["timed"][str(size)], runner.setting.device)
    work = list(zip(runner.steps(batches, inference), batches))
    # Growing the heap is paid for here, by the largest batch. Where malloc gives
    # memory back, every step pays, and only the first size needs warming up.
    largest = max(work, key=lambda pair: pair[1].sizes()[1])
    keeps_heap = "MALLOC_TRIM_THRESHOLD_" in os.environ
    if on_gpu or keeps_heap or not runner.warm:
        for step, _ in work if on_gpu else [largest]:
            step()
    runner.warm = True

    compiled, began, steps, graphs, nodes = compilations(), now(), 0, 0, 0
    for step, batch in itertools.cycle(work):
        result = step()
        samples, size = batch.sizes()
        steps, graphs, nodes = steps + 1, graphs + samples, nodes + size
        if steps % QUEUED_STEPS == 0:
            now()
        if compilations() != compiled:
            compiled, began, steps, graphs, nodes = compilations(), now(), 0, 0, 0
        elif time.perf_counter() - began >= seconds:
            break
    took = now() - began
    if not result.isfinite().all():
        sys.exit(f"PyTorch's loss at batch {size} is not finite")
    return {
        "graphs_per_second": graphs / took,
        "nodes_per_second": nodes / took,
        "steps": steps,
        "seconds": took,
    }


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def time_steps(arguments: argparse.Namespace) -> None:
    on_gpu = arguments.device == "cuda"
    if on_gpu:
        torch.set_float32_matmul_precision("high")  # TF32
    case = open_case(arguments.case, arguments.form or USUAL_FORM[arguments.device])
    setting = Setting(arguments.device, arguments.precision, arguments.mode)
    runner = Runner(case, setting, case.options["dropout"])
    # In rising order, the peak so far is that of the latest size.
    for size in sorted(arguments.batches):
        speed = measure(runner, case, size, arguments.inference, arguments.seconds)
        report(
            batch=size,
            threads=torch.get_num_threads(),
            peak_bytes=peak_bytes(),
            device_bytes=torch.cuda.max_memory_allocated() if on_gpu else 0,
            **speed,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    commands = parser.add_subparsers(required=True)
    precisions = ["fp32", "bf16"]

    checking = commands.add_parser("check", help="fail unless the results are Tanto's")
    checking.set_defaults(run=check)
    checking.add_argument("cases", type=Path, nargs="+")
    checking.add_argument(
        "--precisions", choices=precisions, nargs="+", default=["fp32"]
    )
    checking.add_argument("--modes", choices=MODES, nargs="+", default=["eager"])
    checking.add_argument("--forms", choices=FORMS, nargs="+")

    timing = commands.add_parser("time", help="time whole steps")
    timing.set_defaults(run=time_steps)
    timing.add_argument("case", type=Path)
    timing.add_argument("--precision", choices=precisions, default="fp32")
    timing.add_argument("--mode", choices=MODES, default="eager")
    timing.add_argument("--form", choices=FORMS)
    timing.add_argument("--batches", type=int, nargs="+", default=[10])
    timing.add_argument("--seconds", type=float, default=2)
    timing.add_argument("--inference", action="store_true")

    arguments = parser.parse_args()
    use_device(arguments.device)
    # A pool of compilers would still be starting up while the first steps are timed.
    torch._inductor.config.compile_threads = 1
    torch.set_num_threads(arguments.threads)
    arguments.run(arguments)


if __name__ == "__main__":
    main()
