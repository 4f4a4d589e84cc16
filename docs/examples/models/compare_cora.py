"""Train the gcn model on Cora with ten seeds, and time it beside PyTorch Geometric.

Usage: python compare_cora.py PROGRAM ROOT [--threads N]

PROGRAM is this folder's binary, and ROOT is where PyG keeps Planetoid's files. Each side
trains for 200 epochs, validates after each, and tests the weights of the lowest validation loss.
"""

import argparse
import copy
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import torch
import write_pyg
from torch.nn import functional as F
from torch_geometric import datasets, nn, transforms, utils
from torch_geometric.data import Data

EPOCHS, WIDTH, SEEDS = 200, 16, range(1, 11)


class Result(NamedTuple):
    accuracy: float
    step: float  # the median seconds of forward, backward and update
    epoch: (
        float  # the mean seconds of that and validation, with keeping the best weights
    )


def run_tanto(program: str, graph: Path, seed: int, threads: int) -> Result:
    def call(*args: object) -> bytes:
        command = [
            program,
            *map(str, args),
            "--device",
            "cpu",
            "--threads",
            str(threads),
        ]
        return subprocess.run(command, check=True, capture_output=True).stdout

    run = graph.parent / f"run{seed}"
    call("train", graph, "-o", run, "--model", "gcn", "--seed", seed)
    log = [
        json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()
    ]
    scores = json.loads(
        call("eval", graph, "--model", run / "best.safetensors", "--json")
    )
    step = statistics.median(1 / line["graphs_per_second"] for line in log)
    return Result(
        scores["accuracy"], step, (log[-1]["time"] - log[0]["time"]) / (EPOCHS - 1)
    )


def run_pyg(
    data: Data, seed: int, features: str, edges: str, mode: str, epochs: int
) -> Result:
    torch.manual_seed(seed)
    first = nn.GCNConv(data.num_features, WIDTH, cached=True)
    second = nn.GCNConv(WIDTH, int(data.y.max()) + 1, cached=True)
    # The first product is taken out of its layer, so that each way to compute it can be timed.
    table, first.lin = (
        torch.nn.Parameter(first.lin.weight.detach().T.contiguous()),
        torch.nn.Identity(),
    )
    weights = [table, second.lin.weight, first.bias, second.bias]
    groups = [{"params": weights[:2], "weight_decay": 5e-4}, {"params": weights[2:]}]
    optimizer = torch.optim.Adam(groups, lr=0.01, fused=True)
    x = data.x.to_sparse_csr()
    offsets, columns = x.crow_indices(), x.col_indices()
    adjacency = (
        data.edge_index
        if edges == "edge_index"
        else utils.to_torch_csr_tensor(data.edge_index.flip(0))
    )

    def forward(training: bool) -> torch.Tensor:
        values = F.dropout(data.x if features == "dense" else x.values(), 0.5, training)
        if features == "embedding_bag":
            h = F.embedding_bag(
                columns, table, offsets[:-1], mode="sum", per_sample_weights=values
            )
        else:
            h = (
                values
                if features == "dense"
                else torch.sparse_csr_tensor(offsets, columns, values, x.shape)
            ) @ table
        return second(F.dropout(first(h, adjacency).relu(), 0.5, training), adjacency)

    logits = torch.compile(forward) if mode == "compiled" else forward
    train, valid, test = (
        data[f"{split}_mask"].nonzero().flatten() for split in ("train", "val", "test")
    )
    steps, ends, lowest, best = [], [], float("inf"), weights
    for _ in range(epochs):
        began = time.perf_counter()
        optimizer.zero_grad()
        F.cross_entropy(logits(True)[train], data.y[train]).backward()
        optimizer.step()
        steps.append(time.perf_counter() - began)
        with torch.no_grad():
            if (
                loss := F.cross_entropy(logits(False)[valid], data.y[valid]).item()
            ) < lowest:
                lowest, best = loss, copy.deepcopy([w.detach() for w in weights])
        ends.append(time.perf_counter())
    with torch.no_grad():
        for weight, value in zip(weights, best):
            weight.copy_(value)
        accuracy = (logits(False)[test].argmax(1) == data.y[test]).float().mean().item()
    return Result(
        accuracy, statistics.median(steps), (ends[-1] - ends[0]) / (epochs - 1)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("program")
    parser.add_argument("root")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    data = datasets.Planetoid(
        args.root, "Cora", transform=transforms.NormalizeFeatures()
    )[0]

    forms = [
        *itertools.product(
            ["dense", "csr", "embedding_bag"], ["edge_index", "csr"], ["eager"]
        ),
        ("embedding_bag", "edge_index", "compiled"),
    ]
    trials = {form: run_pyg(data, 0, *form, epochs=30).step for form in forms}
    for (features, edges, mode), step in trials.items():
        print(
            f"PyG, {mode}, {features} features, {edges} edges: {1e3 * step:.2f} ms a step"
        )
    fastest = min(trials, key=trials.__getitem__)

    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder) / "cora.arrow"
        write_pyg.write(graph, [data])
        pairs = [
            (
                run_tanto(args.program, graph, seed, args.threads),
                run_pyg(data, seed, *fastest, epochs=EPOCHS),
            )
            for seed in SEEDS
        ]
    for name, results in zip(["Tanto", "PyG, in its fastest form"], zip(*pairs)):
        accuracies, steps, epochs = zip(*results)
        print(
            f"{name}: accuracy {100 * statistics.mean(accuracies):.1f} ± {100 * statistics.stdev(accuracies):.1f}%, "
            f"{1e3 * statistics.median(steps):.2f} ms a step, {1e3 * statistics.median(epochs):.2f} ms an epoch"
        )


if __name__ == "__main__":
    main()
