"""Write a data set for `tanto train` with pyarrow.

Usage: python write_graphs.py FOLDER

Each graph is the call `name(argument)`, whose fix replaces the argument by 0.
docs/data.md describes the columns.
"""

import sys
from pathlib import Path

import pyarrow as pa

# Edge types. The reverse of each is the next number.
CHILD, NEXT_LEAF, VALUE = 0, 2, 4


def call_graph(name: str, argument: str) -> dict[str, object]:
    """Return one row: four tree nodes in preorder, then two value nodes."""
    links = [
        (0, 1, CHILD),
        (0, 2, CHILD),
        (2, 3, CHILD),
        (1, 3, NEXT_LEAF),
        (1, 4, VALUE),
        (3, 5, VALUE),
    ]
    edges = links + [(target, source, kind + 1) for source, target, kind in links]
    return {
        "id": f"{name}-{argument}",
        "types": ["call", "callee", "arguments", "argument", "value", "value"],
        "values": [name, argument],
        "edge_source": [source for source, _, _ in edges],
        "edge_target": [target for _, target, _ in edges],
        "edge_type": [kind for _, _, kind in edges],
        "op": "REP_VAL",
        "node": 3,
        "value": "0",
    }


def write_graphs(path: Path, rows: list[dict[str, object]]) -> None:
    """Write rows with the column types that pyarrow infers."""
    metadata = {"tanto.version": "1", "tanto.context": "single"}
    table = pa.Table.from_pylist(rows, metadata=metadata)
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    rows = [call_graph(f"seek{i}", f"offset{i}") for i in range(40)]
    write_graphs(folder / "train.arrow", rows[:32])
    write_graphs(folder / "valid.arrow", rows[32:])


if __name__ == "__main__":
    main()
