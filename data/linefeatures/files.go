package linefeatures

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/digest"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// A split has two example files, with a row in both for each change within one line.
// They are apart because every rank reads all the lines at the start, but only its own windows.
const linesSuffix, windowsSuffix = ".translation-lines.arrow", ".translation-windows.arrow"

const changesSuffix = ".changes.arrow"

// version must rise whenever a change gives other rows than before, so that older prepared files are not used.
const version = 1

// The keys of the files' metadata.
const (
	hashKey   = "tanto.hash"   // what a run stores: in the lines, a line model's; in the windows, a context model's
	windowKey = "tanto.window" // the largest window that the rows can fill
	slicedKey = "tanto.sliced" // whether they have slices
)

type lineRow struct {
	id string
	// change is the row in the changes table.
	change, line int32
	language     uint8
	// The line's words before and after the fix, joined by joinWords.
	before, after string
}

var lineColumns = []table.Column[lineRow]{
	table.String("id", func(r *lineRow) *string { return &r.id }),
	table.Scalar("change", func(r *lineRow) *int32 { return &r.change }),
	table.Scalar("line", func(r *lineRow) *int32 { return &r.line }),
	table.Scalar("language", func(r *lineRow) *uint8 { return &r.language }),
	table.String("before", func(r *lineRow) *string { return &r.before }),
	table.String("after", func(r *lineRow) *string { return &r.after }),
}

// addTo takes the buggy source for a context model, and else "". Checkpoints store the hash, so this must never change.
func (r *lineRow) addTo(hash *digest.Hasher, source string) {
	hash.Words(r.before, r.after, source)
	hash.Numbers(int(r.language), int(r.line))
	hash.EndExample()
}

// windowRow holds a line's surroundings: the nearest words and then, unless slicing failed, those of the slice.
// The two mostly repeat each other, so they are compressed together.
type windowRow struct {
	ends  []int32 // of each side's joined words, in the unpacked text
	words []byte
}

var windowColumns = []table.Column[windowRow]{
	table.List("ends", func(r *windowRow) *[]int32 { return &r.ends }),
	table.List("words", func(r *windowRow) *[]byte { return &r.words }),
}

func packWindows(all []surroundings) *windowRow {
	row, text := &windowRow{}, []byte(nil)
	for _, s := range all {
		for _, side := range [][]string{s.above, s.below} {
			text = append(text, joinWords(side)...)
			row.ends = append(row.ends, int32(len(text)))
		}
	}
	row.words = table.Compress(text)
	return row
}

// unpack returns nil if the row has no slice and one is wanted.
func (r *windowRow) unpack(slice bool) (*surroundings, error) {
	bounds := append([]int32{0}, r.ends...)
	if slice {
		bounds = bounds[2:]
	}
	if len(bounds) < 3 {
		return nil, nil
	}
	unpacked, err := table.Decompress(r.words)
	if err != nil {
		return nil, err
	}
	side := func(i int) []string { return splitWords(string(unpacked[bounds[i]:bounds[i+1]])) }
	return &surroundings{side(0), side(1)}, nil
}

// location names one split of one prepared folder.
type location struct{ folder, split string }

func (l location) path(suffix string) string { return filepath.Join(l.folder, l.split+suffix) }

// stamp identifies this version and the split's changes table. It fails with [os.ErrNotExist] if there is none.
func (l location) stamp() (string, error) {
	stamp, err := data.StampChanges(l.folder, l.split)
	return fmt.Sprint(version, "-", stamp), err
}

// part is the open files of a location. It may lack the windows.
type part struct {
	location
	lines   *table.Examples[lineRow]
	windows *table.Examples[windowRow]
}

func (p *part) close() error {
	if p.windows == nil {
		return p.lines.Close()
	}
	return errors.Join(p.lines.Close(), p.windows.Close())
}

// covers reports whether the part has all that a model reads.
func (p *part) covers(settings Settings) bool {
	if p.windows == nil {
		return settings.Window == 0
	}
	window, _ := strconv.Atoi(p.windows.Metadata[windowKey])
	return settings.Window <= window && (!settings.Slice || p.windows.Metadata[slicedKey] == "true")
}
