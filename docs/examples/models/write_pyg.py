"""Write a PyTorch Geometric data set as Arrow graph files.

Usage: python write_pyg.py Planetoid Cora ROOT FOLDER [--normalize]
       python write_pyg.py TUDataset MUTAG ROOT FOLDER

ROOT is where PyG keeps its files. A set with masks becomes FOLDER/train.arrow.
Any other is split at random, 8:1:1, into train.arrow, valid.arrow and test.arrow.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import torch
from torch_geometric import datasets, transforms
from torch_geometric.data import Data

OPTIONAL = {
    "edge_type": "edge_type",
    "edge_attr": "edge_features",
    "train_mask": "train_mask",
    "val_mask": "valid_mask",
    "test_mask": "test_mask",
}


def cell(tensor: torch.Tensor) -> pa.Array:
    """Return a column of one row, which holds a vector or a matrix."""
    values = pa.array(tensor.flatten().numpy())
    if tensor.dim() == 2:
        values = pa.FixedSizeListArray.from_arrays(values, tensor.size(1))
    return pa.LargeListArray.from_arrays([0, len(values)], values)


def row(graph: Data, node_labels: bool) -> pa.Table:
    x = torch.ones(graph.num_nodes, 1) if graph.x is None else graph.x
    columns = {
        "features": cell(x.float()),
        "edge_source": cell(graph.edge_index[0]),
        "edge_target": cell(graph.edge_index[1]),
    }
    if node_labels:
        columns["node_labels"] = cell(graph.y.flatten())
    else:
        columns["label"] = pa.array([graph.y.item()])
    columns |= {
        ours: cell(graph[theirs])
        for theirs, ours in OPTIONAL.items()
        if theirs in graph
    }
    return pa.table(columns)


def write(path: Path, graphs: Sequence[Data]) -> None:
    """Write graphs whose y holds a class for each node, or one for the graph."""
    node_labels = any(graph.y.numel() > 1 for graph in graphs)
    table = pa.concat_tables(
        row(graph, node_labels) for graph in graphs
    ).combine_chunks()
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", help="a class of torch_geometric.datasets")
    parser.add_argument("name")
    parser.add_argument("root")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--normalize",
        action="store_true",
        help="scale each node's features to a sum of 1",
    )
    args = parser.parse_args()

    transform = transforms.NormalizeFeatures() if args.normalize else None
    graphs = list(
        getattr(datasets, args.kind)(args.root, args.name, transform=transform)
    )
    splits = {"train": graphs}
    if "train_mask" not in graphs[0]:
        random.Random(0).shuffle(graphs)
        tenth = len(graphs) // 10
        splits = {
            "train": graphs[2 * tenth :],
            "valid": graphs[:tenth],
            "test": graphs[tenth : 2 * tenth],
        }
    args.folder.mkdir(parents=True, exist_ok=True)
    for split, part in splits.items():
        if part:
            write(args.folder / f"{split}.arrow", part)


if __name__ == "__main__":
    main()
