"""Holds the peer to Tanto's results. docs/peers.md explains the tolerances."""

import torch
from common import Case, read_tensors
from steps import Runner, Setting
from torch import Tensor

# Relative errors. In bf16 only the first step is compared.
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
    "bf16": {"first loss": 1e-2, "gradient norm": 2e-2, "gradient": 0.1},
}

# A tensor whose true gradient is 0 is measured against this share of the whole.
GRADIENT_FLOOR = 1e-4


def flat(tensors: dict[str, Tensor], names: list[str]) -> Tensor:
    return torch.cat([tensors[name].cpu().double().flatten() for name in names])


def distance(got: Tensor, want: Tensor, floor: float = 0) -> float:
    return float((got - want).norm() / want.norm().clamp(floor))


def errors(case: Case, setting: Setting) -> dict[str, float]:
    """Repeats the case's reference steps, and returns the relative errors."""
    record, exact = case.record, setting.precision == "fp32"
    runner = Runner(case, setting, dropout=0)
    batches = case.batches(record["batches"][: None if exact else 1], setting.device)
    first, *rest = runner.steps(batches, inference=False)

    loss, norm = first().tolist()
    # After one step, Adam's mean is (1 - beta1) times the clipped gradient on both sides.
    got = {
        name: runner.adam.state[parameter]["exp_avg"]
        for name, parameter in runner.model.named_parameters()
    }
    trained = list(got)
    saved = read_tensors(case.folder / "first" / "checkpoint.safetensors")
    want = {name: saved["adam.mean." + name] for name in trained}
    found = {
        "first loss": abs(loss / record["losses"][0] - 1),
        "gradient norm": abs(norm / record["gradient_norm"] - 1),
        "gradient": distance(flat(got, trained), flat(want, trained)),
    }
    if not exact:
        return found
    floor = GRADIENT_FLOOR * float(flat(want, trained).norm())
    found["worst tensor's gradient"] = max(
        distance(flat(got, [name]), flat(want, [name]), floor) for name in trained
    )

    losses = torch.tensor([loss, *(float(step()[0]) for step in rest)]).double()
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
