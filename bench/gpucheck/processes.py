"""Child processes that have a time limit, and that can be paused with their own children."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

POLL_SECONDS = 0.02


class Process:
    """A running command. Its output goes to files, so that it never waits for a reader."""

    def __init__(
        self, command: list[str], environment: dict[str, str], folder: Path
    ) -> None:
        self.command, self.began = command, time.monotonic()
        self.failure: str | None = None
        files = Path(tempfile.mkdtemp(dir=folder))
        self.stdout, self.stderr = files / "stdout", files / "stderr"
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            self.child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                bufsize=0,
                env=environment,
                process_group=0,
            )

    def running(self) -> bool:
        return self.child.poll() is None

    def signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.child.pid, number)

    def send_line(self) -> None:
        assert self.child.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self.child.stdin.write(b"\n")

    def output(self) -> str:
        return self.stdout.read_text(errors="replace")

    def records(self) -> Iterator[dict[str, Any]]:
        """The whole lines of its output so far that are JSON objects."""
        for line in self.output().splitlines(keepends=True):
            if line.startswith('{"') and line.endswith("}\n"):
                yield json.loads(line)

    def finish(self, deadline: float) -> str:
        """Waits until the deadline, ends what is left, and returns the text for the log."""
        while self.running() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        late, took = self.running(), time.monotonic() - self.began
        self.signal(signal.SIGKILL)
        status, errors = self.child.wait(), self.stderr.read_text(errors="replace")
        if late:
            self.failure = f"late: stopped after {took:.0f} s"
        elif status != 0:
            last = (errors.strip() or self.output().strip()).rpartition("\n")[2]
            self.failure = f"status {status}: {last}"
        heading = f"=== {shlex.join(self.command)}\n=== {self.failure or 'ok'}, {took:.1f} s\n"
        return heading + self.output() + errors + "\n"
