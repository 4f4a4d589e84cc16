"""Holds the peer to Tanto's results. docs/peers.md explains the tolerances."""

from typing import NamedTuple

import torch
from common import Case, read_tensors
from steps import Runner, Setting, Step
from torch import Tensor

# Relative errors. Below fp32 only the first step is compared.
TOLERANCES = {
    "fp32": {
        "first loss": 1e-5,
        "gradient norm": 1e-4,
        "gradient": 1e-4,
        "worst tensor's gradient": 1e-3,
        "worst loss": 1e-4,
        "update": 1e-2,
        "running statistics": 1e-3,
        "inference loss": 1e-3,
    },
    "tf32": {"first loss": 2e-3, "gradient norm": 1e-2, "gradient": 5e-2},
    "bf16": {"first loss": 1e-2, "gradient norm": 2e-2, "gradient": 0.1},
}

# A tensor whose true gradient is 0 is measured against this share of the whole.
GRADIENT_FLOOR = 1e-4


def flat(tensors: dict[str, Tensor], names: list[str]) -> Tensor:
    return torch.cat([tensors[name].cpu().double().flatten() for name in names])


def distance(got: Tensor, want: Tensor, floor: float = 0) -> float:
    return float((got - want).norm() / want.norm().clamp(floor))


class FirstStep(NamedTuple):
    loss: float
    norm: float  # of the gradient, before clipping
    means: dict[str, Tensor]  # Adam's: (1 - beta1) times the clipped gradient


def first_step(runner: Runner, step: Step) -> FirstStep:
    loss, norm = step().tolist()
    means = {
        name: runner.adam.state[parameter]["exp_avg"].to("cpu", copy=True)
        for name, parameter in runner.model.named_parameters()
    }
    return FirstStep(loss, norm, means)


def first_errors(got: FirstStep, want: FirstStep) -> dict[str, float]:
    trained = list(got.means)
    return {
        "first loss": abs(got.loss / want.loss - 1),
        "gradient norm": abs(got.norm / want.norm - 1),
        "gradient": distance(flat(got.means, trained), flat(want.means, trained)),
    }


def errors(case: Case, setting: Setting) -> dict[str, float]:
    """Repeats the case's reference steps, and returns the relative errors."""
    record, exact = case.record, setting.precision == "fp32"
    runner = Runner(case, setting, dropout=0)
    batches = case.batches(record["batches"][: None if exact else 1], setting.device)
    first, *rest = runner.steps(batches, inference=False)

    step = first_step(runner, first)
    got, trained = step.means, list(step.means)
    saved = read_tensors(case.folder / "first" / "checkpoint.safetensors")
    want = {name: saved["adam.mean." + name] for name in trained}
    found = first_errors(
        step, FirstStep(record["losses"][0], record["gradient_norm"], want)
    )
    if not exact:
        return found
    floor = GRADIENT_FLOOR * float(flat(want, trained).norm())
    found["worst tensor's gradient"] = max(
        distance(flat(got, [name]), flat(want, [name]), floor) for name in trained
    )

    losses = torch.tensor([step.loss, *(float(step()[0]) for step in rest)]).double()
    found["worst loss"] = float(
        (losses / torch.tensor(record["losses"]) - 1).abs().max()
    )
    start, last = (read_tensors(case.weights(run)) for run in ("start", "last"))
    statistics = [name for name in last if name not in trained]
    for what, names in (("update", trained), ("running statistics", statistics)):
        if not names:  # only batch norm gives inference a path of its own
            return found
        origin = flat(start, names)
        found[what] = distance(
            flat(runner.model.state_dict(), names) - origin, flat(last, names) - origin
        )
    (infer,) = runner.steps(batches[:1], inference=True)
    found["inference loss"] = abs(float(infer()) / record["inference_loss"] - 1)
    return found


def mismatches(found: dict[str, float], precision: str) -> list[str]:
    return [
        f"{what} is off by {found[what]:.2g}, over {limit:g}"
        for what, limit in TOLERANCES[precision].items()
        if what in found and not found[what] <= limit
    ]
