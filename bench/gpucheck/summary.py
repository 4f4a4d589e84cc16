"""The short text that ends a run."""

from typing import Any

Result = dict[str, Any]

# A later result replaces an earlier one that has the same values of these.
KEYS = ("stage", "model", "batch", "precision", "mode", "form", "name")
MOST_PROBLEMS, LONGEST_PROBLEM = 12, 200

HEADING = [
    "model",
    "batch",
    "",
    "launches",
    "prepacked",
    "end to end",
    "PyTorch",
    "ratio",
    "end to end",
    "PyTorch's best",
]
NOTE = """Times are ms a step. Prepacked and PyTorch repeat the same batch; end to end packs new ones.
Ratios are Tanto's samples a second over PyTorch's. * marks a peer that failed a check."""


def problem(result: Result) -> str | None:
    return result.get("error") or "; ".join(result.get("mismatches", [])) or None


def label(result: Result) -> str:
    # The name in Tanto's own timings is the GPU's.
    keys = KEYS[:-1] if result["stage"] == "speed" else KEYS
    return " ".join(str(result[key]) for key in keys if key in result)


def speed_row(results: list[Result], workload: tuple[str, int, str]) -> list[str]:
    timed = [
        r
        for r in results
        if "ms_per_step" in r and (r["model"], r["batch"], r["precision"]) == workload
    ]
    ours = next((r for r in timed if r["stage"] == "speed"), None)
    peers = [r for r in timed if r["stage"] == "peer"]
    best = max(peers, key=lambda r: r["graphs_per_second"], default=None)
    own, peer, ratios, mode = ["-"] * 3, "-", ["-"] * 2, ""
    if ours:
        own = [
            str(ours["launches_per_step"]),
            *(f"{r['ms_per_step']:.3f}" for r in (ours["prepacked"], ours)),
        ]
    if best:
        checks = [
            r for r in results if r["stage"] == "check" and r["model"] == best["model"]
        ]
        doubtful = any(map(problem, [best, *checks]))
        peer, mode = (
            f"{best['ms_per_step']:.3f}",
            f"{best['mode']}, {best['form']}" + " *" * doubtful,
        )
        if missing := sum(
            r["stage"] == "peer"
            and "error" in r
            and (r["model"], r["batch"], r["precision"]) == workload
            for r in results
        ):
            mode += f" ({missing} not timed)"
    if ours and best:
        ratios = [
            f"{r['graphs_per_second'] / best['graphs_per_second']:.2f}x"
            for r in (ours["prepacked"], ours)
        ]
    return [*map(str, workload), *own, peer, *ratios, mode]


def speed_table(results: list[Result]) -> list[str]:
    workloads = dict.fromkeys(
        (r["model"], r["batch"], r["precision"])
        for r in results
        if r["stage"] in ("speed", "peer") and "model" in r
    )
    if not workloads:
        return []
    rows = [HEADING, *(speed_row(results, workload) for workload in workloads)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [
        "  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows
    ]
    return [*lines, NOTE, ""]


def outcome(result: Result) -> str | None:
    if "skipped" in result:
        return f"skipped, {result['skipped']}"
    if "passed" in result:
        return f"{result['passed']} passed"
    if "error" in result:
        return None
    if result["stage"] == "train":
        valid = result["valid_loss"]
        return f"after {result['step']} steps, validation loss {'none' if valid is None else format(valid, '.4f')}"
    if result["stage"] == "ranks":
        return f"{result['graphs_per_second']:.0f} graphs/s on two GPUs"
    return result["device"] if result["stage"] == "device" else None


def summarise(all_results: list[Result]) -> str:
    results = list({label(result): result for result in all_results}.values())
    lines = speed_table(results)
    lines += [f"{label(r)}: {text}" for r in results if (text := outcome(r))]
    # The peer's can be many, and must not crowd out Tanto's.
    failed = sorted(filter(problem, results), key=lambda r: r["stage"] == "peer")
    lines += [
        f"PROBLEM {label(r)}: {' '.join(str(problem(r)).split())}"[:LONGEST_PROBLEM]
        for r in failed[:MOST_PROBLEMS]
    ]
    if len(failed) > MOST_PROBLEMS:
        lines.append(
            f"{len(failed) - MOST_PROBLEMS} more problems are in results.jsonl"
        )
    return "\n".join(lines) + "\n"
