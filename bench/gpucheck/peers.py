"""PyTorch's stage: all its processes compile at once, and are then timed one at a time."""

import itertools
import json
import math
import os
import signal
import sys
import time
from dataclasses import dataclass
from typing import Any

from processes import POLL_SECONDS, Process
from session import BUNDLE, DATA, NO_NODE_BUDGET, Session, Workload

# The modes of one group share their compiled code, and so a process.
UNCOMPILED = ["eager", "graphs"]
COMPILED = [["compile", "compile-graphs"], ["autotune-graphs"]]
MODES = [*UNCOMPILED, *itertools.chain(*COMPILED)]
FORMS = ["scatter", "bag"]

# The time that is kept back for timing one job, and the most that it may take.
USUAL_TURN, LONGEST_TURN = 2.5, 20


@dataclass
class Worker:
    model: str
    jobs: list[dict[str, Any]]
    process: Process

    def settled(self) -> bool:
        """Whether it is waiting for its turn, or has ended."""
        return not self.process.running() or any(
            "ready" in line for line in self.process.records()
        )


class Peers:
    def __init__(self, session: Session) -> None:
        self.s, self.options = session, session.options
        self.workers: list[Worker] = []
        self.checks: dict[str, Process] = {}
        self.warm_by = 0.0

    def start(self) -> None:
        """Returns once the processes are started, so that untimed stages can run beside them."""
        s, models = self.s, self.write_cases()
        self.warm_by = s.deadline(self.options.compile_limit)
        workloads = [w for w in s.workloads() if w.model in models]
        compiled = [
            (w, job)
            for modes in COMPILED
            for w in workloads
            for job in self.jobs(w, modes)
        ]
        # Each compiler has a pool of processes for its kernels; together they should just fill the cores.
        threads = max(1, len(os.sched_getaffinity(0)) // max(1, len(compiled)))
        for w, job in compiled:
            # Where cores are short, the first precision and the graph models compile first.
            later = (w.precision != self.options.precisions[0]) + (w.model == "seq2seq")
            self.start_worker(w.model, [job], threads, 1 + 2 * later)
        for model in models:
            if jobs := [
                job
                for w in workloads
                if w.model == model
                for job in self.jobs(w, UNCOMPILED)
            ]:
                self.start_worker(model, jobs, 1, 1)
            modes = UNCOMPILED if self.options.peer_device == "cuda" else ["eager"]
            arguments = [
                "--threads",
                1,
                "check",
                s.scratch / model,
                "--forms",
                "cpu",
                *self.options.forms,
                "--modes",
                *modes,
            ]
            self.checks[model] = self.start_python("peer.py", arguments, 1, 1)
        s.say(
            f"peers: {len(self.workers)} processes are warming up, {len(compiled)} of them compiling"
        )

    def write_cases(self) -> list[str]:
        """Returns the models whose case is written."""
        s, writers, end = self.s, {}, self.s.deadline(60)
        for model in self.options.models:
            sizes = ",".join(str(w.batch) for w in s.workloads() if w.model == model)
            command = [
                BUNDLE / "tanto",
                "bench-case",
                s.scratch / model,
                "--model",
                model,
                "--batches",
                sizes,
            ]
            if model != "katana":
                command += ["--data", DATA]
            if model == "seq2seq":
                command += ["--node-budget", NO_NODE_BUDGET]
            writers[model] = s.start(command)
        for model, writer in writers.items():
            if s.finish(writer, end).failure:
                s.record("check", writer.failure, model=model)
        return [model for model, writer in writers.items() if not writer.failure]

    def jobs(self, w: Workload, group: list[str]) -> list[dict[str, Any]]:
        modes, forms = (
            [mode for mode in group if mode in self.options.modes],
            self.options.forms,
        )
        if w.model == "seq2seq" and group != UNCOMPILED and "scatter" in forms:
            forms = [
                "scatter"
            ]  # its forms differ in look-ups, which both compile to scatters
        return [
            {"batch": w.batch, "precision": w.precision, "form": form, "modes": modes}
            for form in forms
            if modes
        ]

    def start_python(
        self, script: str, arguments: list[Any], threads: int, niceness: int
    ) -> Process:
        command = [
            "nice",
            "-n",
            niceness,
            sys.executable,
            BUNDLE / "pytorch" / script,
            "--device",
            self.options.peer_device,
        ]
        # Not Tanto's environment: PyTorch must find the libraries that it was built with.
        variables = {
            "TORCHINDUCTOR_COMPILE_THREADS": str(threads),
            "OMP_NUM_THREADS": "1",
        }
        return self.s.start(command + arguments, {**os.environ, **variables})

    def start_worker(
        self, model: str, jobs: list[dict[str, Any]], threads: int, niceness: int
    ) -> None:
        arguments = [
            self.s.scratch / model,
            json.dumps(jobs),
            "--seconds",
            self.options.seconds,
        ]
        self.workers.append(
            Worker(
                model,
                jobs,
                self.start_python("worker.py", arguments, threads, niceness),
            )
        )

    def finish(self) -> None:
        """Times those that are warm by the limit, while the others are paused. Those get what time is left."""
        self.wait(self.warm_by)
        self.time_settled()
        if self.workers or self.checks:
            self.s.say(f"peers: waiting for {len(self.workers)} late workers")
            self.wait(math.inf)
            self.time_settled()
        for worker in list(self.workers):
            self.collect(worker, 0)
        for model in list(self.checks):
            self.collect_check(model)

    def wait(self, deadline: float) -> None:
        """Waits for all to settle, but leaves the run the time to time them."""
        turns = 2 + sum(len(worker.jobs) for worker in self.workers)
        deadline = min(deadline, self.s.deadline(math.inf) - USUAL_TURN * turns)
        while time.monotonic() < deadline and not (
            all(worker.settled() for worker in self.workers)
            and not any(check.running() for check in self.checks.values())
        ):
            time.sleep(10 * POLL_SECONDS)

    def time_settled(self) -> None:
        for model in [
            model for model, check in self.checks.items() if not check.running()
        ]:
            self.collect_check(model)
        everyone = [*self.checks.values(), *(worker.process for worker in self.workers)]
        for process in everyone:
            process.signal(signal.SIGSTOP)
        settled = [worker for worker in self.workers if worker.settled()]
        self.s.say(f"peers: timing {len(settled)} of {len(self.workers)} workers")
        for worker in settled:
            worker.process.send_line()
            seconds = (LONGEST_TURN + 4 * self.options.seconds) * len(worker.jobs)
            self.collect(worker, self.s.deadline(seconds))
        for process in self.s.unfinished:
            process.signal(signal.SIGCONT)

    def collect(self, worker: Worker, deadline: float) -> None:
        process = self.s.finish(worker.process, deadline)
        self.workers.remove(worker)
        printed = list(process.records())
        for job in worker.jobs:
            for mode in job["modes"]:
                key = {name: job[name] for name in ("batch", "precision", "form")} | {
                    "mode": mode
                }
                missing = key | {"error": process.failure or "it printed no result"}
                found = next(
                    (line for line in printed if key.items() <= line.items()), missing
                )
                self.s.record("peer", model=worker.model, **found)

    def collect_check(self, model: str) -> None:
        process = self.s.finish(self.checks.pop(model), 0)
        checks = list(process.records())
        passed = sum(not check["mismatches"] for check in checks)
        self.s.record(
            "check", process.failure, model=model, passed=passed, checks=checks
        )
