"""Hold trained models to PyTorch Geometric's layers, in float64.

Standard input has a JSON list of cases. Each names a model, a graph file, the model's weights, its
predictions, and the checkpoint of one step from those weights on all the graphs. After one step,
Adam's mean is a tenth of the gradient. Each case's graphs are also written again by write_pyg.
"""

import json
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
import write_pyg
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data

FEATURES, EDGE_FEATURES, EDGE_TYPES, WIDTH, CLASSES = 11, 2, 10, 8, 3


class GCN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = [FEATURES, WIDTH, WIDTH, CLASSES]
        self.convs = nn.ModuleList(gnn.GCNConv(a, b) for a, b in pairwise(sizes))

    def forward(self, g: Batch, node_labels: bool) -> Tensor:
        h = g.x
        for conv in self.convs[:-1]:
            h = conv(h, g.edge_index).relu()
        h = self.convs[-1](h, g.edge_index)
        return h if node_labels else gnn.global_mean_pool(h, g.batch)


class GATv2(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        hidden = [
            gnn.GATv2Conv(inputs, WIDTH, heads=8) for inputs in (FEATURES, 8 * WIDTH)
        ]
        self.convs = nn.ModuleList([*hidden, gnn.GATv2Conv(8 * WIDTH, CLASSES)])

    def forward(self, g: Batch, node_labels: bool) -> Tensor:
        h = g.x
        for conv in self.convs[:-1]:
            h = F.elu(conv(h, g.edge_index))
        h = self.convs[-1](h, g.edge_index)
        return h if node_labels else gnn.global_mean_pool(h, g.batch)


class GIN(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            gnn.GINConv(
                nn.Sequential(
                    nn.Linear(inputs, WIDTH, bias=False),
                    nn.BatchNorm1d(WIDTH),
                    nn.ReLU(),
                    nn.Linear(WIDTH, WIDTH),
                )
            )
            for inputs in (FEATURES, WIDTH, WIDTH)
        )
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, g: Batch, node_labels: bool) -> Tensor:
        h = g.x
        for conv in self.convs:
            h = conv(h, g.edge_index).relu()
        return self.head(h if node_labels else gnn.global_add_pool(h, g.batch))


class Typed(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.relations = gnn.RGCNConv(
            FEATURES, WIDTH, EDGE_TYPES, aggr="add", root_weight=False, bias=False
        )
        self.types = nn.Embedding(EDGE_TYPES, WIDTH)
        self.edges = nn.Linear(EDGE_FEATURES, WIDTH)
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, g: Batch, node_labels: bool) -> Tensor:
        h = self.relations(g.x, g.edge_index, g.edge_type).tanh()
        gates = self.types(g.edge_type) + self.edges(g.edge_attr)
        sources, targets = g.edge_index
        h = h.index_add(0, sources, gates * h[targets])
        return self.head(h if node_labels else gnn.global_max_pool(h, g.batch))


def read_graphs(path: str) -> Iterator[Data]:
    for row in pa.ipc.open_file(path).read_all().to_pylist():
        graph = Data(
            x=torch.tensor(row["features"]),
            edge_index=torch.tensor(
                [row["edge_source"], row["edge_target"]], dtype=torch.long
            ),
            edge_type=torch.tensor(row["edge_type"], dtype=torch.long),
            edge_attr=torch.tensor(row["edge_features"]).view(-1, EDGE_FEATURES),
            y=torch.tensor(row["node_labels"] or [row["label"]]),
        )
        for theirs, ours in write_pyg.OPTIONAL.items():
            if ours.endswith("_mask") and row[ours]:
                graph[theirs] = torch.tensor(row[ours])
        yield graph


def in_torch_layout(
    tensors: dict[str, Tensor], prefix: str, name: str, like: Tensor
) -> Tensor:
    if name == "relations.weight":
        return torch.stack(
            [tensors[f"{prefix}relations.{t}.weight"] for t in range(EDGE_TYPES)]
        ).double()
    tensor = tensors[prefix + name].double()
    return (
        tensor.T
        if like.dim() == 2 and name != "types.weight"
        else tensor.view(like.shape)
    )


def want_close(what: str, got: Tensor, want: Tensor) -> None:
    scale = want.abs().max().item()
    assert scale > 0, f"{what} is zero, which shows nothing"
    torch.testing.assert_close(
        got, want, rtol=0, atol=2e-5 * scale, msg=lambda text: f"{what}: {text}"
    )


def check(case: dict[str, Any]) -> None:
    graphs = list(read_graphs(case["graphs"]))
    write_pyg.write(Path(case["rewritten"]), graphs)
    batch, node_labels = Batch.from_data_list(graphs), len(graphs[0].y) > 1
    network = {"gcn": GCN, "gatv2": GATv2, "gin": GIN, "typed": Typed}[case["model"]]()
    weights, title = load_file(case["weights"]), f"{case['model']} on {case['graphs']}"
    with torch.no_grad():
        for name, tensor in network.state_dict().items():
            if not name.endswith((".eps", ".num_batches_tracked")):
                tensor.copy_(in_torch_layout(weights, "", name, tensor))

    got = [
        c["probabilities"]
        for p in case["predictions"]
        for c in p.get("nodes") or [p["graph"]]
    ]
    want_close(
        f"{title}: log-probabilities",
        torch.tensor(got).log(),
        network.eval()(batch, node_labels).log_softmax(1),
    )

    logits = network.train()(batch, node_labels)
    if node_labels:
        used = (batch.y >= 0) & (batch.train_mask if "train_mask" in batch else True)
        losses = F.cross_entropy(logits[used], batch.y[used], reduction="none")
        gnn.global_mean_pool(losses[:, None], batch.batch[used]).mean().backward()
    else:
        F.cross_entropy(logits, batch.y).backward()
    moments = load_file(case["checkpoint"])
    for name, parameter in network.named_parameters():
        want_close(
            f"{title}: gradient of {name}",
            10 * in_torch_layout(moments, "adam.mean.", name, parameter),
            parameter.grad,
        )


torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)
for each in json.load(sys.stdin):
    check(each)
