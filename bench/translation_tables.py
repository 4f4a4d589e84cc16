"""Print the tables of docs/translation.md from the folder that translation.sh filled.

python bench/translation_tables.py build/translation
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

LINE_MODELS = ["seq2seq", "edits", "seq2seq-context", "edits-context"]
# Each experiment, and the run that it departs from.
EXPERIMENTS = {
    "seq2seq-slice": "seq2seq-context",
    "edits-slice": "edits-context",
    "edits-spread": "edits",
}
GRAPH_MODELS = ["katana", "tanto"]
TOPS = ["top1", "top5", "top25"]


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print("|", " | ".join(header), "|")
    print("|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")
    print()


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def accuracies(scores: dict[str, Any]) -> list[str]:
    low, high = scores["strict_low"], scores["strict_high"]
    return [
        f"{percent(scores['strict'][top])} ({percent(low[top])} to {percent(high[top])})"
        for top in TOPS
    ]


def sign_test(won: int, lost: int) -> float:
    """The two-sided chance of so uneven a split between equal models."""
    tail = sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << (won + lost)))


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def deletes_its_line(pair: dict[str, Any]) -> bool:
    lines = pair["buggy"].split("\n")
    del lines[pair["line"] - 1]
    return "".join(" ".join(lines).split()) == "".join(pair["fixed"].split())


def main(folder: Path) -> None:
    scores = {p.stem: json.loads(p.read_bytes()) for p in folder.glob("*.json")}
    ranks = {name: read_lines(folder / f"{name}.ranks") for name in scores}

    def fixed(name: str, top: int) -> set[int]:
        return {i for i, pair in enumerate(ranks[name]) if 0 < pair["rank"] <= top}

    tops = ["Top-1", "Top-5", "Top-25"]
    print_table(
        ["Model", "Changes", *tops, "New tokens, top-1", "Top-25", "Parse"],
        [
            [f"`{name}`", s["samples"], *accuracies(s)]
            + [percent(s["new_tokens"]["predicted"][top]) for top in ("top1", "top25")]
            + [percent(s["parsing"])]
            for name in [*LINE_MODELS, *EXPERIMENTS]
            if (s := scores.get(name))
        ],
    )

    def duel(name: str, other: str, top: int) -> str:
        ours, theirs = fixed(name, top), fixed(other, top)
        won, lost = len(ours - theirs), len(theirs - ours)
        return f"+{won} −{lost}, p = {sign_test(won, lost):.2g}"

    print_table(
        ["Run", "Against", *tops],
        [
            [f"`{name}`", f"`{other}`", *(duel(name, other, n) for n in (1, 5, 25))]
            for name, other in EXPERIMENTS.items()
            if name in scores and other in scores
        ],
    )

    def by_top(part: dict[str, Any]) -> str:
        return " / ".join(percent(part["strict"][top]) for top in TOPS)

    parts = ["one_node", "no_line_removed"]
    print_table(
        ["Model", *parts],
        [
            [f"`{name}`", *(by_top(scores[name][part]) for part in parts)]
            for name in [*LINE_MODELS, *EXPERIMENTS, *GRAPH_MODELS]
            if name in scores
        ],
    )

    models = [name for name in [*LINE_MODELS, *GRAPH_MODELS] if name in scores]
    pairs = read_lines(folder / "test.jsonl")
    one_node = {i for i, pair in enumerate(pairs) if pair["op"] != "NONE"}
    hits = {name: fixed(name, 5) & one_node for name in models}
    print_table(
        ["Both fix", *(f"`{name}`" for name in models), "Alone"],
        [
            [f"`{name}`", *(len(hits[name] & hits[other]) for other in models)]
            + [len(hits[name].difference(*(hits[o] for o in models if o != name)))]
            for name in models
        ],
    )
    print(f"Together they fix {len(set().union(*hits.values()))} of {len(one_node)}.")

    deletions = {i for i, pair in enumerate(pairs) if deletes_its_line(pair)}
    print(f"Deleting the line fixes {len(deletions)} of {len(pairs)}.")
    for name in models:
        first = fixed(name, 1)
        print(f"{name}: {len(first & deletions)} of {len(first)} first hits do that.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
