"""Collates a case's graphs into batches."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
import torch
from common import Case, integers, moved
from safetensors import safe_open
from sparse import Links, Sequences, links, sequences
from torch import Tensor
from torch_geometric.data import Batch as Joined
from torch_geometric.data import Data

EDGE_TYPES = 6
CHILD_EDGE = 0
OPERATIONS = ["NONE", "ADD_NODE", "DEL_NODE", "REP_TYPE", "REP_VAL"]
SKIPPED = -100  # the target that cross_entropy ignores
# Up to this many nodes, launches cost a GPU more than rows do.
LAUNCH_BOUND_NODES = 8192


class Edges(NamedTuple):
    """A batch's edges, ordered by type."""

    counts: list[int]  # of each type
    senders: Links  # from nodes to edges
    receivers: Links  # from edges to (node, edge type) rows


class Inboxes(NamedTuple):
    """A GPU's form of the edges: an inbox sums a node's senders of one type.

    They are ordered by type. A small batch has one for every type and node, so that all
    types share one product. A large batch leaves out the empty ones.
    """

    counts: list[int]  # of each type
    senders: Links  # from nodes to inboxes
    degrees: Tensor  # [inboxes, 1]
    receivers: Links | None  # from inboxes to nodes, in a large batch


class Candidates(NamedTuple):
    """The nodes that a pointer chooses among, for each of some edits."""

    nodes: Tensor
    owners: Tensor
    slots: Tensor  # each candidate's place in `blank`, flattened
    blank: Tensor  # [edits, most candidates] of -inf
    target: Tensor
    broadcasts: bool  # on a GPU, where all edits have equally many


class Batch(NamedTuple):
    """Graphs joined into one, and their true edits."""

    types: Tensor
    starts: Tensor
    padded: Sequences | None  # the graphs, for a GPU's pooling
    edges: Edges | Inboxes
    locations: Candidates
    location: Tensor
    op: Tensor
    edit_type: Tensor
    values: Candidates
    additions: Tensor  # the graphs whose edit is ADD_NODE
    added_word: Tensor
    added_node: Tensor  # -1 where the value is a word
    siblings: Candidates

    def sizes(self) -> tuple[int, int]:
        return len(self.op), len(self.types)


@dataclass
class Labelled:
    """One graph, with its edit as the class chosen at each stage."""

    graph: Data
    location: int
    op: int
    edit_type: int
    value: int
    value_nodes: range
    places: list[int]
    sibling: int


def typed_edges(graph: Data) -> Edges:
    kind, order = graph.edge_type.sort(stable=True)
    source, target = graph.edge_index[:, order]
    nodes, count, each = graph.num_nodes, len(kind), torch.arange(len(kind))
    return Edges(
        kind.bincount(minlength=EDGE_TYPES).tolist(),
        links(source, nodes, each, count, "cpu"),
        links(each, count, target * EDGE_TYPES + kind, nodes * EDGE_TYPES, "cpu"),
    )


def inboxes(graph: Data, form: str) -> Inboxes:
    (source, target), nodes = graph.edge_index, graph.num_nodes
    inbox = graph.edge_type * nodes + target
    kept, receivers = torch.arange(EDGE_TYPES * nodes), None
    if nodes > LAUNCH_BOUND_NODES:
        kept, inbox = inbox.unique(return_inverse=True)
        receivers = links(torch.arange(len(kept)), len(kept), kept % nodes, nodes, form)
    return Inboxes(
        (kept // nodes).bincount(minlength=EDGE_TYPES).tolist(),
        links(source, nodes, inbox, len(kept), form),
        inbox.bincount(minlength=len(kept)).float()[:, None],
        receivers,
    )


def candidates(lists: list[list[int]], targets: list[int], for_gpu: bool) -> Candidates:
    widest = max([1, *map(len, lists)])
    slots = integers(
        [row * widest + i for row, nodes in enumerate(lists) for i in range(len(nodes))]
    )
    return Candidates(
        integers([node for nodes in lists for node in nodes]),
        slots // widest,
        slots,
        torch.full((len(lists), widest), -torch.inf),
        integers(targets),
        for_gpu and len(slots) == len(lists) * widest,
    )


class GraphCase(Case):
    def __init__(self, folder: Path, form: str) -> None:
        super().__init__(folder, form)
        with safe_open(self.weights("start"), "pt") as file:
            vocabulary = json.loads(file.metadata()["vocabulary"])
        # Number 0 is the unknown word.
        self.node_types, self.edit_types, self.values = (
            {word: number for number, word in enumerate(vocabulary[name], 1)}
            for name in ("node_types", "edit_types", "values")
        )
        self.words = len(self.values) + 1

    def batches(self, rows: list[list[int]], device: str) -> list[Batch]:
        graphs = self.read({row for batch in rows for row in batch})
        return [
            moved(self.collate([graphs[row] for row in batch], device), device)
            for batch in rows
        ]

    def read(self, wanted: set[int]) -> dict[int, Labelled]:
        """Streams the file, so that it adds little to the peak memory."""
        graphs, first = {}, 0
        with pyarrow.OSFile(str(self.folder / "train.arrow")) as file:
            reader = pyarrow.ipc.open_file(file)
            for number in range(reader.num_record_batches):
                record = reader.get_batch(number)
                for row in wanted.intersection(range(first, first + len(record))):
                    graphs[row] = self.label(
                        record.slice(row - first, 1).to_pylist()[0]
                    )
                first += len(record)
        pyarrow.default_memory_pool().release_unused()
        return graphs

    def label(self, row: dict[str, Any]) -> Labelled:
        op, node, nodes = row["op"], row["node"], len(row["types"])
        graph = Data(
            x=integers([self.node_types.get(name, 0) for name in row["types"]]),
            edge_index=torch.stack(
                [integers(row["edge_source"]), integers(row["edge_target"])]
            ),
            edge_type=integers(row["edge_type"]),
        )
        edit_type = value = sibling = SKIPPED
        value_nodes, places = range(0), []
        if op in ("ADD_NODE", "REP_TYPE"):
            edit_type = self.edit_types.get(row["type"], 0)
        if op in ("ADD_NODE", "REP_VAL"):
            value_nodes = range(nodes - len(row["values"]), nodes)
            value = self.values.get(row["value"], 0)
            if row["value"] in row["values"]:
                value = self.words + row["values"].index(row["value"])
        if op == "ADD_NODE":
            source, target = graph.edge_index
            children = target[(source == node) & (graph.edge_type == CHILD_EDGE)]
            places = [node, *sorted(children.tolist())]
            sibling = 0 if row["sibling"] < 0 else places.index(row["sibling"])
        return Labelled(
            graph,
            node,
            OPERATIONS.index(op),
            edit_type,
            value,
            value_nodes,
            places,
            sibling,
        )

    def collate(self, edits: list[Labelled], device: str) -> Batch:
        joined = Joined.from_data_list([edit.graph for edit in edits])
        placed = list(zip(edits, joined.ptr.tolist()))
        additions = [i for i, edit in enumerate(edits) if edit.places]
        added = [placed[i] for i in additions]
        if (self.for_gpu or device == "cuda") and not additions:
            # A captured step must have the sibling's kernels. This edit's target is skipped.
            additions, added = [0], [(replace(edits[0], value=0, places=[0]), 0)]
        return Batch(
            types=joined.x,
            starts=joined.ptr,
            padded=sequences(joined.ptr.diff()) if self.for_gpu else None,
            edges=inboxes(joined, self.form) if self.for_gpu else typed_edges(joined),
            locations=candidates(
                [list(range(at, at + e.graph.num_nodes)) for e, at in placed],
                [e.location for e in edits],
                self.for_gpu,
            ),
            location=integers([at + e.location for e, at in placed]),
            op=integers([e.op for e in edits]),
            edit_type=integers([e.edit_type for e in edits]),
            values=candidates(
                [[at + node for node in e.value_nodes] for e, at in placed],
                [e.value for e in edits],
                self.for_gpu,
            ),
            additions=integers(additions),
            added_word=integers([min(e.value, self.words - 1) for e, _ in added]),
            added_node=integers(
                [
                    at + e.value_nodes[e.value - self.words]
                    if e.value >= self.words
                    else -1
                    for e, at in added
                ]
            ),
            siblings=candidates(
                [[at + node for node in e.places] for e, at in added],
                [e.sibling for e, _ in added],
                self.for_gpu,
            ),
        )
