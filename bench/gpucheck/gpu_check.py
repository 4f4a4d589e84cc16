"""Checks Tanto's CUDA back end, and times it beside PyTorch. docs/devices.md describes it."""

import argparse
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import stages
from peers import FORMS, MODES, Peers
from session import BATCHES, Session
from summary import problem

STAGES = ["conformance", "speed", "peers", "train", "sanitizer", "ranks"]


def listing(
    allowed: Collection[str], numbers: bool = False
) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = list(dict.fromkeys(text.replace(",", " ").split()))
        if words and all(
            w in allowed or numbers and w.isdecimal() and int(w) > 0 for w in words
        ):
            return words
        choices = ", ".join(allowed) + (", or numbers" if numbers else "")
        raise argparse.ArgumentTypeError(f"{text!r} must list some of {choices}")

    return parse


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"{text!r} must be a positive number")
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gpu-check",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", default=STAGES, help="the stages to run")
    add(
        "--out",
        type=Path,
        default="gpu-check-results",
        metavar="DIR",
        help="the folder of results; a later run adds to it",
    )
    add(
        "--models",
        type=listing(BATCHES),
        default=",".join(BATCHES),
        help="the models to time and train",
    )
    add(
        "--batches",
        type=listing(["small", "large"], numbers=True),
        default=os.environ.get("BATCHES", "small,large"),
        help="the batch sizes to time; also numbers",
    )
    add(
        "--precisions",
        type=listing(["bf16", "tf32", "fp32"]),
        default=os.environ.get("PRECISIONS", "bf16,tf32"),
        help="the precisions to time; also fp32",
    )
    add(
        "--modes",
        type=listing(MODES),
        default=",".join(MODES[:-1]),
        help=f"PyTorch's modes; also {MODES[-1]}",
    )
    add(
        "--forms",
        type=listing(FORMS),
        default=",".join(FORMS),
        help="PyTorch's ops for sums",
    )
    add(
        "--seconds",
        type=positive,
        default=0.5,
        help="the length of a peer's timing; Tanto's are twice as long",
    )
    add(
        "--steps",
        type=int,
        default=0,
        help="the length of a training run; 0 is two epochs",
    )
    add("--tests", default=".", metavar="REGEXP", help="the conformance tests to run")
    add(
        "--sanitize",
        default="Attention|BatchNorm|LayerNorm|Gather|MaxPool|SoftmaxLoss",
        metavar="REGEXP",
        help="those to run under compute-sanitizer",
    )
    add(
        "--limit",
        type=positive,
        default=520,
        metavar="SECONDS",
        help="the time for the whole run",
    )
    add(
        "--compile-limit",
        type=positive,
        default=210,
        metavar="SECONDS",
        help="when to time the peers that are ready; the others get what is left",
    )
    add(
        "--patience",
        type=positive,
        default=1,
        metavar="FACTOR",
        help="multiplies every time limit",
    )
    add(
        "--compile",
        action="store_true",
        help="first compile the bundled kernels again, with this host's nvcc",
    )
    add(
        "--peer-device",
        choices=["cuda", "cpu"],
        default="cuda",
        help="cpu tries the script out, beside the emulator",
    )
    options = parser.parse_intermixed_args()
    if unknown := set(options.stages) - set(STAGES):
        parser.error(
            f"there is no stage {min(unknown)!r}; choose from {', '.join(STAGES)}"
        )
    if options.peer_device == "cpu":
        options.modes = [mode for mode in options.modes if not mode.endswith("graphs")]
    return options


def run_stages(s: Session) -> None:
    peers = Peers(s)
    # Nothing runs beside a timing. The peers take minutes to compile, which two untimed stages share.
    order: list[tuple[str, Callable[[], None]]] = [
        ("conformance", partial(stages.conformance, s)),
        ("speed", partial(stages.speed, s)),
        ("peers", peers.start),
        ("train", partial(stages.train, s)),
        ("sanitizer", partial(stages.sanitizer, s)),
        ("peers", peers.finish),
        ("ranks", partial(stages.ranks, s)),
    ]
    for name, work in order:
        if name in s.options.stages:
            s.say(name)
            try:
                work()
            except Exception as error:  # noqa: BLE001 (the other stages still count)
                s.append("log.txt", traceback.format_exc())
                s.record(name, repr(error))


def main() -> None:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as scratch:
        try:
            session = Session(options, Path(scratch))
        except OSError as error:
            sys.exit(f"gpu-check: cannot write the results: {error}")
        try:
            if options.stages == ["peers"] or stages.open_device(session):
                run_stages(session)
        except KeyboardInterrupt:
            sys.exit("gpu-check: interrupted")
        finally:
            session.close()
            session.say(f"results are in {options.out}\n\n{session.summary()}")
    sys.exit(1 if any(map(problem, session.results)) else 0)


if __name__ == "__main__":
    main()
