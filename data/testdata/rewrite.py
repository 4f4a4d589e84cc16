"""Read FOLDER/train.arrow, and save it again in the ways that pyarrow users do."""

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import feather

folder = Path(sys.argv[1])
original = pa.ipc.open_file(folder / "train.arrow").read_all()
original.validate(full=True)
assert original.schema.metadata == {b"tanto.version": b"1", b"tanto.context": b"dual"}
rows = original.to_pylist()


def target(form: str) -> Path:
    (folder / form).mkdir()
    return folder / form / "train.arrow"


def save(form: str, table: Any, opener: Any = pa.ipc.new_file) -> None:
    with opener(target(form), table.schema) as writer:
        writer.write_table(table, max_chunksize=1)


def inferred(**changes: object) -> Any:
    return pa.Table.from_pylist([row | changes for row in rows])


def typed(**types: Any) -> Any:
    columns = original.to_pydict()
    return pa.table({k: pa.array(v, types.get(k)) for k, v in columns.items()})


coded = pa.dictionary(pa.int32(), pa.string())
save("inferred", inferred(unknown=1.5))
save("large", typed(types=pa.large_list(pa.large_string()), op=pa.large_string()))
save("dictionary", typed(types=pa.list_(coded), op=coded))
save("stream", original, pa.ipc.new_stream)
feather.write_feather(original.set_column(0, "id", [[1, 2]]), target("feather"))
save("nulls", inferred(sibling=None, fixed_values=[]))

save("newer", original.replace_schema_metadata({"tanto.version": "2"}))
save("no-column", original.drop_columns("edge_type"))
save("wrong-type", inferred(types=[1, 2, 3, 4, 5]))
save("ragged", inferred(edge_type=[0]))
save("overflow", inferred(edge_source=[2**32] * 10))
