package features

import (
	"math"
	"os"
	"unsafe"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/table"
	"github.com/tanto-repair/tanto/slicer"
)

// A split has two Arrow files, with a row for each record in both. docs/data.md describes them.
const recordsSuffix, examplesSuffix = ".tanto-records.arrow", ".tanto-examples.arrow"

// storedRecord is a record as a row.
type storedRecord struct {
	bytes            int32
	flags            uint16
	exports          string
	id, project      string
	language         uint8
	line, start, end int32
	// A fix can cut a character, so its text is no string. The source and the tree are compressed.
	text, source, tree []byte
}

// summary is all that stays in memory of a record.
type summary struct {
	kilobytes uint8
	flags     uint16
}

// A stored record's flags. Two bits each hold its minedBy and its Novelty.
const (
	hasChangeFlag = 1 << iota
	oneEditFlag
	wideFlag
	removesLinesFlag
	surplusFlag
	modernFlag
	rareSitesFlag
	minedShift    = iota
	noveltyShift  = minedShift + 2
	multilineFlag = 1 << (noveltyShift + 2)
)

// summary reads only the columns before id, which opening a file loads.
func (s *storedRecord) summary() summary {
	return summary{uint8(min(s.bytes/1000, math.MaxUint8)), s.flags}
}

var recordColumns = []table.Column[storedRecord]{
	table.Scalar("bytes", func(s *storedRecord) *int32 { return &s.bytes }),
	table.Scalar("flags", func(s *storedRecord) *uint16 { return &s.flags }),
	table.String("id", func(s *storedRecord) *string { return &s.id }),
	table.String("repo", func(s *storedRecord) *string { return &s.project }),
	table.String("imported_exports", func(s *storedRecord) *string { return &s.exports }),
	table.Scalar("language", func(s *storedRecord) *uint8 { return &s.language }),
	table.Scalar("line", func(s *storedRecord) *int32 { return &s.line }),
	table.Scalar("start", func(s *storedRecord) *int32 { return &s.start }),
	table.Scalar("end", func(s *storedRecord) *int32 { return &s.end }),
	table.List("text", func(s *storedRecord) *[]byte { return &s.text }),
	table.List("buggy", func(s *storedRecord) *[]byte { return &s.source }),
	table.List("fixed_tree", func(s *storedRecord) *[]byte { return &s.tree }),
}

func (r *record) store() *storedRecord {
	s := &storedRecord{
		bytes: int32(len(r.text)), flags: uint16(r.mined)<<minedShift | uint16(r.novelty())<<noveltyShift, exports: r.exports,
		id: r.id, project: r.project, language: uint8(r.language), line: int32(r.line), start: int32(r.fix.Start), end: int32(r.fix.End),
		text: []byte(r.fix.Text), source: table.Compress([]byte(r.text)), tree: r.tree,
	}
	for flag, holds := range map[uint16]bool{
		hasChangeFlag: r.fix != data.Patch{}, oneEditFlag: r.oneEdit, wideFlag: r.origin == anyChange, removesLinesFlag: r.removesLines(), surplusFlag: r.surplus,
		multilineFlag: r.isMultiline(), modernFlag: r.hasAny("=>", "await "), rareSitesFlag: r.hasAny("useEffect(", "useState(", "for (", ".sort(", ".reduce(", "await ", "/>"),
	} {
		if holds {
			s.flags |= flag
		}
	}
	return s
}

func (s *storedRecord) load() (*record, error) {
	text, err := table.Decompress(s.source)
	r := &record{
		id: s.id, project: s.project, language: slicer.Language(s.language), text: string(text), line: int(s.line), exports: s.exports, mined: minedBy(s.flags >> minedShift & 3),
		fix: data.Patch{Start: int(s.start), End: int(s.end), Text: string(s.text)}, oneEdit: s.flags&oneEditFlag != 0, surplus: s.flags&surplusFlag != 0, tree: s.tree,
	}
	if s.flags&wideFlag != 0 {
		r.origin = anyChange
	}
	return r, err
}

// A record without an example has a row of empty lists.
var exampleColumns = []table.Column[Example]{
	table.String("id", func(e *Example) *string { return &e.ID }),
	table.List("row_ends", func(e *Example) *[]int32 { return &e.Rows.ends }),
	table.List("row_ids", func(e *Example) *[]uint16 { return e.Rows.numbers() }),
	table.List("parent", func(e *Example) *[]int16 { return &e.parents }),
	table.List("previous_leaf", func(e *Example) *[]int16 { return &e.previousLeaves }),
	table.List("pair_kinds", func(e *Example) *[]uint8 { return &e.pairKinds }),
	table.List("input_ends", func(e *Example) *[]int32 { return &e.Inputs.ends }),
	table.List("input_ids", func(e *Example) *[]uint16 { return e.Inputs.numbers() }),
	table.List("option_ends", func(e *Example) *[]int32 { return &e.Options.ends }),
	table.List("option_ids", func(e *Example) *[]uint16 { return e.Options.numbers() }),
	table.List("choice_ends", func(e *Example) *[]int32 { return &e.optionEnds }),
	table.List("label", func(e *Example) *[]int32 { return &e.labels }),
}

// numbers is the IDs under their underlying type, which Arrow's builders need.
func (b *Bags) numbers() *[]uint16 { return (*[]uint16)(unsafe.Pointer(&b.ids)) }

// writeTemporary returns a file of the rows that fill appends. It has no name, so it is gone when the process ends, however that happens.
func writeTemporary[T any](columns []table.Column[T], fill func(add func(*T) error) error) (*table.Examples[T], error) {
	file, err := table.CreateExamples(os.TempDir(), columns)
	if err != nil {
		return nil, err
	}
	defer file.Discard()
	if err := fill(file.Append); err != nil {
		return nil, err
	}
	return file.Finish(nil)
}
