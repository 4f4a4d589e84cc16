// Package graphs reads Arrow files of general graphs: nodes with float features, typed edges, and a class for
// each node or for the whole graph. Package gnn trains networks on them, and docs/adding-a-model.md lists the columns.
//
// Graphs of code with an edit as their label have another schema, which package data reads.
package graphs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// Graph is one row of a file. Its indices have been checked.
type Graph struct {
	// ID is empty where the file has none.
	ID string
	// Nodes is at least 1.
	Nodes int
	// Features has equally many numbers for each node, node after node.
	Features []float32
	// Edge i carries messages from node Sources[i] to node Targets[i], and has type Types[i].
	Sources, Targets, Types []int32
	// EdgeFeatures has equally many numbers for each edge, which may be none.
	EdgeFeatures []float32

	// labels has a class for each node, or one for the graph, or is empty. -1 is unknown.
	labels     []int32
	nodeLabels bool
	masks      map[Split][]bool
}

// Split names a part of the labels.
type Split string

// A split's labels are those of the nodes in its mask column, such as test_mask. In a graph without masks, each split has all.
const (
	Train Split = "train"
	Valid Split = "valid"
	Test  Split = "test"
)

var splits = []Split{Train, Valid, Test}

func (s Split) column() string { return string(s) + "_mask" }

// Labels returns the known classes of a split, and the node that each belongs to. A graph's own class has node 0.
func (g *Graph) Labels(split Split) (nodes, classes []int32) {
	mask := g.masks[split]
	for node, class := range g.labels {
		if class >= 0 && (g.masks == nil || mask != nil && mask[node]) {
			nodes, classes = append(nodes, int32(node)), append(classes, class)
		}
	}
	return nodes, classes
}

// Shape is what a network must know of some graphs.
type Shape struct {
	// Features and EdgeFeatures count the numbers of one node and of one edge.
	Features     int `json:"features"`
	EdgeFeatures int `json:"edge_features"`
	// EdgeTypes and Classes are one more than the highest that occurs.
	EdgeTypes int `json:"edge_types"`
	Classes   int `json:"classes"`
	// NodeLabels says that the classes are those of nodes, and not of whole graphs.
	NodeLabels bool `json:"node_labels"`
}

// maxCount bounds each of a Shape's sizes, since a network has weights for every class and feature.
const maxCount = 1 << 24

// Check refuses sizes that no file can have.
func (s Shape) Check() error {
	if min(s.Features, s.EdgeTypes, s.Classes) < 1 || s.EdgeFeatures < 0 || max(s.Features, s.EdgeFeatures, s.EdgeTypes, s.Classes) > maxCount {
		return fmt.Errorf("there are %d features, %d edge features, %d edge types and %d classes; each may be at most %d, and only the second 0",
			s.Features, s.EdgeFeatures, s.EdgeTypes, s.Classes, maxCount)
	}
	return nil
}

// Shape describes this graph alone. Without edges it has no edge types, and without labels no classes.
func (g *Graph) Shape() Shape {
	s := Shape{Features: len(g.Features) / g.Nodes, NodeLabels: g.nodeLabels}
	if len(g.Types) > 0 {
		s.EdgeFeatures, s.EdgeTypes = len(g.EdgeFeatures)/len(g.Types), int(slices.Max(g.Types))+1
	}
	if len(g.labels) > 0 {
		s.Classes = int(slices.Max(g.labels)) + 1
	}
	return s
}

// Accepts says why a network of this shape cannot read graphs of another, or returns nil.
func (s Shape) Accepts(other Shape) error {
	if err := s.conflict(other, "the model has"); err != nil {
		return err
	} else if other.EdgeTypes > s.EdgeTypes {
		return fmt.Errorf("an edge has type %d, but the model has types 0 to %d", other.EdgeTypes-1, s.EdgeTypes-1)
	} else if other.Classes > s.Classes {
		return fmt.Errorf("a label is %d, but the model has classes 0 to %d", other.Classes-1, s.Classes-1)
	}
	return nil
}

func (s Shape) conflict(other Shape, weHave string) error {
	kind := map[bool]string{true: "node_labels", false: "a label for each graph"}
	switch {
	case s.Features > 0 && other.Features != s.Features:
		return fmt.Errorf("a node has %d features, but %s %d", other.Features, weHave, s.Features)
	case s.EdgeTypes > 0 && other.EdgeTypes > 0 && other.EdgeFeatures != s.EdgeFeatures:
		return fmt.Errorf("an edge has %d features, but %s %d", other.EdgeFeatures, weHave, s.EdgeFeatures)
	case s.Classes > 0 && other.Classes > 0 && other.NodeLabels != s.NodeLabels:
		return fmt.Errorf("the graphs have %s, but %s %s", kind[other.NodeLabels], weHave, kind[s.NodeLabels])
	}
	return nil
}

// include widens a shape so that it accepts another.
func (s *Shape) include(other Shape) error {
	if err := s.conflict(other, "earlier graphs have"); err != nil {
		return err
	}
	*s = Shape{
		other.Features, max(s.EdgeFeatures, other.EdgeFeatures), max(s.EdgeTypes, other.EdgeTypes), max(s.Classes, other.Classes),
		s.NodeLabels || other.Classes > 0 && other.NodeLabels,
	}
	return nil
}

// Columns lists the columns that are read. The first three are required.
func Columns() []string {
	return []string{
		"features", "edge_source", "edge_target", "edge_type", "edge_features", "id", "label", "node_labels",
		Train.column(), Valid.column(), Test.column(),
	}
}

// decode returns a graph that does not hold on to the record.
func decode(row *table.Row) (g *Graph, err error) {
	defer table.Recover(&err)
	g = &Graph{ID: strings.Clone(row.Label("id"))}
	g.Features, g.Nodes = row.Matrix("features")
	if g.Nodes == 0 {
		return nil, cmp.Or(row.Err, fmt.Errorf("column %q is empty; it must have a list of numbers for each node", "features"))
	}
	if err := g.decodeEdges(row); err != nil {
		return nil, err
	}
	return g, g.decodeLabels(row)
}

// indices reads a list whose elements must be from least to most.
func indices(row *table.Row, column string, least, most int) (list []int32, err error) {
	values := row.Ints(nil, column)
	list = make([]int32, len(values))
	for i, value := range values {
		if value < int64(least) || value > int64(most) {
			return nil, fmt.Errorf("%s[%d] is %d, but must be %d to %d", column, i, value, least, most)
		}
		list[i] = int32(value)
	}
	return list, row.Err
}

func (g *Graph) decodeEdges(row *table.Row) error {
	var sourcesErr, targetsErr, typesErr error
	g.Sources, sourcesErr = indices(row, "edge_source", 0, g.Nodes-1)
	g.Targets, targetsErr = indices(row, "edge_target", 0, g.Nodes-1)
	g.Types, typesErr = indices(row, "edge_type", 0, maxCount-1)
	features, featured := row.Matrix("edge_features")
	if err := cmp.Or(sourcesErr, targetsErr, typesErr, row.Err); err != nil {
		return err
	}
	edges := len(g.Sources)
	if g.EdgeFeatures = features; len(g.Types) == 0 {
		g.Types = make([]int32, edges)
	}
	return cmp.Or(
		wantLength("edge_target", len(g.Targets), edges, "edges"), wantLength("edge_type", len(g.Types), edges, "edges"),
		wantLength("edge_features", cmp.Or(featured, edges), edges, "edges"))
}

func wantLength(column string, length, want int, of string) error {
	if length != want {
		return fmt.Errorf("%s has %d entries, but the graph has %d %s", column, length, want, of)
	}
	return nil
}

func (g *Graph) decodeLabels(row *table.Row) (err error) {
	if g.labels, err = indices(row, "node_labels", -1, maxCount-1); err != nil {
		return err
	}
	g.nodeLabels = len(g.labels) > 0
	switch label := row.Int("label", -1); {
	case row.Err != nil:
		return fmt.Errorf("%w: the number of a class", row.Err)
	case label < -1 || label >= maxCount:
		return fmt.Errorf("label is %d, but must be -1 to %d", label, maxCount-1)
	case g.nodeLabels && label >= 0:
		return fmt.Errorf("the graph has both label and node_labels; a model learns one of them, so remove the other")
	case g.nodeLabels:
		err = wantLength("node_labels", len(g.labels), g.Nodes, "nodes")
	case label >= 0:
		g.labels = []int32{int32(label)}
	}
	for _, split := range splits {
		mask := row.Bools(nil, split.column())
		if err = cmp.Or(err, row.Err); err != nil || len(mask) == 0 {
			continue
		} else if len(g.labels) > 0 && !g.nodeLabels {
			return fmt.Errorf("%s is for node_labels; split whole graphs into train.arrow, valid.arrow and test.arrow", split.column())
		} else if g.masks == nil {
			g.masks = map[Split][]bool{}
		}
		g.masks[split], err = mask, wantLength(split.column(), len(mask), g.Nodes, "nodes")
	}
	return err
}
