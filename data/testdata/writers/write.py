"""Write rows.json as Polars 1.44.2 and pyarrow 24.0.0 did for the files in this folder."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

rows = json.loads(Path("rows.json").read_text())

frame = pl.DataFrame(rows)
frame.write_ipc("polars.arrow")
frame.write_ipc(
    "polars-large-lz4.arrow", compression="lz4", compat_level=pl.CompatLevel.oldest()
)
coded = frame.cast(
    {"types": pl.List(pl.Categorical), "op": pl.Enum(["ADD_NODE", "DEL_NODE"])}
).with_columns(wide=pl.lit(1, pl.Int128), half=pl.lit(1, pl.Float16))
coded.write_ipc("polars-categorical-zstd.arrow", compression="zstd")
pl.concat([coded[:1], coded[:0], coded[1:]]).write_ipc_stream(
    "polars-stream-lz4.arrow", compression="lz4"
)


def save(name: str, batches: Any, opener: Any, **options: bool) -> None:
    with opener(
        name, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)
    ) as w:
        for batch in batches:
            w.write_batch(batch)


def column(name: str, kind: Any = None) -> Any:
    return pa.array([row[name] for row in rows], kind)


plain = pa.RecordBatch.from_pylist(rows)
unused = {
    "decimal": pa.array([Decimal(1), None], pa.decimal32(5, 2)),
    "decimals": pa.array([[Decimal(1)], []], pa.list_(pa.decimal64(12, 2))),
    "map": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
    "union": pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [column("id")]),
    "uuid": pa.array([b"0" * 16] * 2, pa.uuid()),
    "time": pa.array([1, 2], pa.timestamp("us", "+01:00")),
}
encoded = {
    "types": column("types", pa.list_view(pa.string_view())),
    "values": column("values", pa.large_list_view(pa.string())),
    "node": pa.RunEndEncodedArray.from_arrays([2], [0]),
    "type": column("type").dictionary_encode(null_encoding="encode"),
    "sibling": column("sibling", pa.float32()),
}
columns = unused | {name: column(name) for name in rows[0]} | encoded
save("pyarrow-rare-types.arrow", [pa.record_batch(columns)], pa.ipc.new_file)
save(
    "pyarrow-legacy.arrow", [plain[:0], plain], pa.ipc.new_file, use_legacy_format=True
)

ops = [
    pa.DictionaryArray.from_arrays([i], ["ADD_NODE", "DEL_NODE"][: i + 1])
    for i in (0, 1)
]
deltas = [plain[i : i + 1].set_column(6, "op", ops[i]) for i in (0, 1)]
save("pyarrow-deltas.arrow", deltas, pa.ipc.new_file, emit_dictionary_deltas=True)
save("pyarrow-no-end-marker.arrow", deltas, pa.ipc.new_stream)
stream = Path("pyarrow-no-end-marker.arrow")
stream.write_bytes(stream.read_bytes()[:-8])
