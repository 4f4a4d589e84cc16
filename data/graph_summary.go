package data

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math"
	"os"

	"github.com/tanto-repair/tanto/data/internal/digest"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// summaryKey names, in a graph file's footer, its storedSummary: JSON, compressed with zstd, in base64.
const summaryKey = "tanto.graphs"

// graphSummary is what training must know of all graphs before its first step. A file that we
// write stores it, so that each rank need not decode all graphs. The zero value has counted none.
type graphSummary struct {
	stored storedSummary
	// These are set from the first call of count until finish.
	hasher *digest.Hasher
	words  WordCounts
}

type storedSummary struct {
	Hash  string      `json:"hash"`
	Sizes []graphSize `json:"sizes"`
	// BatchRows counts the graphs in each of the file's record batches.
	BatchRows []int `json:"batch_rows"`
	// These are in the order of a Vocabulary, commonest first.
	NodeTypes []string `json:"node_types"`
	EditTypes []string `json:"edit_types"`
	Values    []string `json:"values"`
}

// graphSize is a graph's number of nodes, above three bits for its edit's op.
type graphSize uint32

const opBits = 3

func (s graphSize) nodes() int { return int(s >> opBits) }

func (s graphSize) op() Op { return Op(s & (1<<opBits - 1)) }

// count adds the next graph. Checkpoints store the hash, so what goes into it must never change.
func (s *graphSummary) count(g *Graph) {
	s.stored.Sizes = append(s.stored.Sizes, graphSize(min(len(g.Types), math.MaxUint32>>opBits))<<opBits|graphSize(g.Edit.Op))
	s.words.Add(g)
	if s.hasher == nil {
		s.hasher = digest.New()
	}
	for _, list := range [][]string{g.Types, g.Values, g.FixedValues, {g.Edit.Type, g.Edit.Value}} {
		s.hasher.Words(list...)
	}
	s.hasher.Numbers(int(g.Edit.Op), g.Edit.Node, g.Edit.Sibling, len(g.Edges))
	for _, edge := range g.Edges {
		s.hasher.Numbers(int(edge.Source), int(edge.Target), int(edge.Type))
	}
	s.hasher.EndExample()
}

// finish must follow the last count. It leaves a loaded summary as it is.
func (s *graphSummary) finish() {
	if s.stored.Hash != "" {
		return
	}
	all := s.words.Vocabulary(math.MaxInt)
	s.stored.NodeTypes, s.stored.EditTypes, s.stored.Values = all.NodeTypes.list, all.EditTypes.list, all.Values.list
	s.stored.Hash = cmp.Or(s.hasher, digest.New()).Hash()
	s.hasher, s.words = nil, WordCounts{}
}

// save puts the summary in the footer of a file that has all its graphs.
func (s *graphSummary) save(w *table.Writer) error {
	if err := w.Flush(); err != nil {
		return err
	}
	s.finish()
	s.stored.BatchRows = w.BatchRows
	text, err := json.Marshal(s.stored)
	w.FooterMetadata[summaryKey] = base64.StdEncoding.EncodeToString(table.Compress(text))
	return err
}

// load reports whether the file has a summary that fits its number of record batches, and takes it if so.
func (s *graphSummary) load(file *os.File, batches int) bool {
	var stored storedSummary
	packed, base64Err := base64.StdEncoding.DecodeString(table.FooterMetadata(file)[summaryKey])
	text, zstdErr := table.Decompress(packed)
	if cmp.Or(base64Err, zstdErr, json.Unmarshal(text, &stored)) != nil || len(stored.BatchRows) != batches {
		return false
	}
	left := len(stored.Sizes)
	for _, rows := range stored.BatchRows {
		if rows < 0 || rows > left {
			return false
		}
		left -= rows
	}
	if left == 0 {
		s.stored = stored
	}
	return left == 0
}
