// Writes rows.json as apache-arrow 21.2.0 did for the files in this folder.
const fs = require("node:fs");
const { Dictionary, Field, Float64, Int32, List, Table, Utf8, tableToIPC, vectorFromArray } = require("apache-arrow");

// The library infers dictionaries for strings and doubles for numbers, but no type for an empty list.
const rows = require("./rows.json");
function column(name) {
  const cells = rows.map((row) => row[name]);
  if (!Array.isArray(cells[0])) return vectorFromArray(cells);
  const element = name.startsWith("edge_") ? new Float64() : new Dictionary(new Utf8(), new Int32());
  return vectorFromArray(cells, new List(new Field("item", element, true)));
}
const table = new Table(Object.fromEntries(Object.keys(rows[0]).map((name) => [name, column(name)])));
fs.writeFileSync("js.arrow", tableToIPC(table, "file"));
const parts = new Table(table.schema, [table.batches[0].slice(0, 0), table.batches[0].slice(0, 1), table.batches[0].slice(1, 2)]);
fs.writeFileSync("js-stream.arrow", tableToIPC(parts, "stream"));
