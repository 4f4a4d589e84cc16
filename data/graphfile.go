package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// The Arrow schema of graph files, which docs/data.md describes.
const (
	formatVersion = 1
	versionKey    = "tanto.version"
	contextKey    = "tanto.context"
)

var graphColumns = []arrow.Field{
	{Name: "id", Type: arrow.BinaryTypes.String},
	{Name: "types", Type: arrow.ListOf(arrow.BinaryTypes.String)},
	{Name: "values", Type: arrow.ListOf(arrow.BinaryTypes.String)},
	{Name: "edge_source", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)},
	{Name: "edge_target", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)},
	{Name: "edge_type", Type: arrow.ListOf(arrow.PrimitiveTypes.Uint8)},
	{Name: "op", Type: arrow.BinaryTypes.String},
	{Name: "node", Type: arrow.PrimitiveTypes.Int32},
	{Name: "sibling", Type: arrow.PrimitiveTypes.Int32},
	{Name: "type", Type: arrow.BinaryTypes.String},
	{Name: "value", Type: arrow.BinaryTypes.String},
	{Name: "fixed_values", Type: arrow.ListOf(arrow.BinaryTypes.String)},
}

var requiredColumns = []string{"types", "edge_source", "edge_target", "edge_type", "op", "node"}

// nodesPerRecord bounds the memory that writing or reading one record batch takes.
const nodesPerRecord = 1 << 17

type graphWriter struct {
	*table.Writer
	summary graphSummary
}

func newGraphWriter(out io.Writer, context Context) (*graphWriter, error) {
	w, err := table.NewWriter(out, graphColumns, nodesPerRecord, map[string]string{versionKey: strconv.Itoa(formatVersion), contextKey: string(context)})
	return &graphWriter{Writer: w}, err
}

// Close stores the summary, and leaves the output open.
func (w *graphWriter) Close() error { return cmp.Or(w.summary.save(w.Writer), w.Writer.Close()) }

func writeGraph(w *graphWriter, g *Graph) error {
	// The summary is of the graph as a reader will give it. A reader also refuses a wrong label.
	asRead := *g
	_ = checkLabel(&asRead)
	w.summary.count(&asRead)

	// Columns are filled in the order of graphColumns.
	column := -1
	next := func() array.Builder {
		column++
		return w.Field(column)
	}
	nextList := func() array.Builder {
		list := next().(*array.ListBuilder)
		list.Append(true)
		return list.ValueBuilder()
	}
	next().(*array.StringBuilder).Append(g.ID)
	nextList().(*array.StringBuilder).AppendValues(g.Types, nil)
	nextList().(*array.StringBuilder).AppendValues(g.Values, nil)
	sources, targets, types := nextList().(*array.Int32Builder), nextList().(*array.Int32Builder), nextList().(*array.Uint8Builder)
	for _, edge := range g.Edges {
		sources.Append(edge.Source)
		targets.Append(edge.Target)
		types.Append(edge.Type)
	}
	next().(*array.StringBuilder).Append(g.Edit.Op.String())
	next().(*array.Int32Builder).Append(int32(g.Edit.Node))
	next().(*array.Int32Builder).Append(int32(g.Edit.Sibling))
	next().(*array.StringBuilder).Append(g.Edit.Type)
	next().(*array.StringBuilder).Append(g.Edit.Value)
	nextList().(*array.StringBuilder).AppendValues(g.FixedValues, nil)
	return w.EndRow(max(1, len(g.Types)))
}

// graphReader decodes and checks rows.
type graphReader struct {
	// skipEdits leaves each graph without its edit, which the file then need not have.
	skipEdits bool
	// interned has a copy of each string, which graphs share. If it is nil, they point into the record.
	interned map[string]string
	// Buffers for one row's lists.
	texts                   []string
	sources, targets, types []int64
}

// decodeGraphs returns graphs that do not hold on to the record, up to the first that fails.
func decodeGraphs(record arrow.Record) (graphs []Graph, err error) {
	reader := graphReader{interned: map[string]string{}}
	for row := range int(record.NumRows()) {
		g, err := reader.decode(record, row)
		if err != nil {
			return graphs, err
		}
		graphs = append(graphs, g)
	}
	return graphs, nil
}

func checkSchema(schema *arrow.Schema, what string, required []string) error {
	if text, ok := schema.Metadata().GetValue(versionKey); ok {
		version, err := strconv.Atoi(text)
		if err != nil || version < 1 {
			return fmt.Errorf("%s is %q, which is not a version", versionKey, text)
		}
		if version > formatVersion {
			return fmt.Errorf("format version %d is newer than version %d, which this tanto reads; upgrade tanto", version, formatVersion)
		}
	}
	for _, name := range required {
		if !schema.HasField(name) {
			return fmt.Errorf("column %q is missing; %s needs %s", name, what, strings.Join(required, ", "))
		}
	}
	return nil
}

func checkGraphSchema(schema *arrow.Schema) (Context, error) {
	if err := checkSchema(schema, "a graph file", requiredColumns); err != nil {
		return "", err
	}
	if name, ok := schema.Metadata().GetValue(contextKey); ok {
		return ParseContext(name)
	}
	return "", nil
}

func (r *graphReader) decode(record arrow.Record, index int) (g Graph, err error) {
	defer table.Recover(&err)
	row := &table.Row{Record: record, Index: index}
	g = Graph{
		ID:          strings.Clone(row.Label("id")),
		Types:       r.internList(row, "types"),
		Values:      r.internList(row, "values"),
		FixedValues: r.internList(row, "fixed_values"),
		Edit: Edit{
			Node:    int(row.Int("node", -1)),
			Sibling: int(row.Int("sibling", -1)),
			Type:    r.intern(row.Text("type")),
			Value:   r.intern(row.Text("value")),
		},
	}
	r.sources = row.Ints(r.sources[:0], "edge_source")
	r.targets = row.Ints(r.targets[:0], "edge_target")
	r.types = row.Ints(r.types[:0], "edge_type")
	op := row.Text("op")
	if row.Err != nil {
		return g, row.Err
	}
	if len(g.Types) <= len(g.Values) {
		return g, fmt.Errorf("%d types and %d values leave no tree node; types must list the tree nodes, then the value nodes", len(g.Types), len(g.Values))
	}
	if g.Edges, err = r.edges(int64(len(g.Types))); err != nil {
		return g, err
	}
	if r.skipEdits {
		g.Edit = Edit{}
		return g, nil
	}
	if g.Edit.Op = Op(max(slices.Index(opNames, op), int(None))); g.Edit.Op == None {
		return g, fmt.Errorf("op is %q, but must be one of %s", op, strings.Join(opNames[AddNode:], ", "))
	}
	return g, checkLabel(&g)
}

func (r *graphReader) edges(nodes int64) ([]Edge, error) {
	if len(r.targets) != len(r.sources) || len(r.types) != len(r.sources) {
		return nil, fmt.Errorf("edge_source, edge_target and edge_type differ in length: %d, %d and %d", len(r.sources), len(r.targets), len(r.types))
	}
	edges := make([]Edge, len(r.sources))
	for i := range edges {
		source, target, kind := r.sources[i], r.targets[i], r.types[i]
		if min(source, target) < 0 || max(source, target) >= nodes {
			return nil, fmt.Errorf("edge %d goes from node %d to node %d, but the nodes are 0 to %d", i, source, target, nodes-1)
		}
		if kind < 0 || kind >= EdgeTypes {
			return nil, fmt.Errorf("edge %d has type %d, but the types are 0 to %d", i, kind, EdgeTypes-1)
		}
		edges[i] = Edge{int32(source), int32(target), uint8(kind)}
	}
	return edges, nil
}

// checkLabel makes sure that a model can be trained on the graph's edit, and
// clears the parts that its op does not use.
func checkLabel(g *Graph) error {
	edit := &g.Edit
	treeNodes := len(g.Types) - len(g.Values)
	if edit.Node < 0 || edit.Node >= treeNodes {
		return fmt.Errorf("node is %d, but the tree nodes are 0 to %d", edit.Node, treeNodes-1)
	}
	if edit.Op != AddNode {
		edit.Sibling = -1
	}
	isChild := func(e Edge) bool {
		return e.Type == ChildEdge && int(e.Source) == edit.Node && int(e.Target) == edit.Sibling
	}
	if edit.Sibling != -1 && !slices.ContainsFunc(g.Edges, isChild) {
		return fmt.Errorf("sibling %d is not a child of node %d; use -1 for the first place", edit.Sibling, edit.Node)
	}
	if edit.Op != AddNode && edit.Op != RepType {
		edit.Type = ""
	} else if edit.Type == "" {
		return errors.New(edit.Op.String() + " needs a type")
	}
	if edit.Op != AddNode && edit.Op != RepVal {
		edit.Value = ""
	} else if edit.Value == "" {
		return errors.New(edit.Op.String() + " needs a value")
	}
	return nil
}

func (r *graphReader) internList(row *table.Row, column string) []string {
	r.texts = row.Texts(r.texts[:0], column)
	if len(r.texts) == 0 {
		return nil
	}
	list := make([]string, len(r.texts))
	for i, text := range r.texts {
		list[i] = r.intern(text)
	}
	return list
}

func (r *graphReader) intern(text string) string {
	if r.interned == nil {
		return text
	}
	kept, ok := r.interned[text]
	if !ok {
		kept = strings.Clone(text)
		r.interned[kept] = kept
	}
	return kept
}
