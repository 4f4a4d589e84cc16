package frames

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// The mappings are decoded here because the usual library, go-sourcemap, answers for an indented or unmapped
// position with the line before it, and panics on a bad source index.

// segment maps a generated line from a column on. Its numbers count from 0.
type segment struct {
	generatedColumn      int
	source, line, column int // source is unmapped for code that the compiler made up
}

const unmapped = -1

// add decodes a map, or a section of one that starts at a generated line and column.
func (m *SourceMap) add(file mapJSON, folder string, firstLine, firstColumn int) error {
	firstSource := len(m.sources)
	for _, source := range file.Sources {
		if file.SourceRoot != "" {
			source = strings.TrimSuffix(file.SourceRoot, "/") + "/" + source
		}
		m.sources = append(m.sources, locate(folder, source))
	}
	// Each field is a difference from the segment before.
	last, line := segment{generatedColumn: firstColumn}, firstLine
	for group := range strings.SplitSeq(file.Mappings, ";") {
		for text := range strings.FieldsFuncSeq(group, func(r rune) bool { return r == ',' }) {
			fields, err := decodeVLQ(text)
			if err != nil {
				return err
			}
			last.generatedColumn += fields[0]
			next := segment{generatedColumn: last.generatedColumn, source: unmapped}
			if len(fields) >= 4 {
				last.source += fields[1]
				last.line += fields[2]
				last.column += fields[3]
				if last.source < 0 || last.source >= len(file.Sources) {
					return fmt.Errorf("it maps to source %d of %d", last.source, len(file.Sources))
				}
				next = last
				next.source += firstSource
			}
			m.lines[line] = append(m.lines[line], next)
		}
		slices.SortStableFunc(m.lines[line], func(a, b segment) int { return cmp.Compare(a.generatedColumn, b.generatedColumn) })
		last.generatedColumn = 0
		line++
	}
	return nil
}

func segmentAt(segments []segment, column int) (segment, bool) {
	if len(segments) == 0 {
		return segment{}, false
	}
	after := sort.Search(len(segments), func(i int) bool { return segments[i].generatedColumn > column })
	found := segments[max(after-1, 0)]
	return found, found.source != unmapped
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// decodeVLQ reads numbers of five bits a digit, lowest first. A digit's sixth bit says that more follow, and a number's first bit is its sign.
func decodeVLQ(text string) (numbers []int, err error) {
	value, shift := 0, 0
	for i := range len(text) {
		digit := strings.IndexByte(base64Digits, text[i])
		if digit < 0 || shift > 30 {
			return nil, fmt.Errorf("%q is no segment", text)
		}
		value |= digit & 31 << shift
		shift += 5
		if digit&32 != 0 {
			continue
		}
		number := value >> 1
		if value&1 != 0 {
			number = -number
		}
		numbers, value, shift = append(numbers, number), 0, 0
	}
	if shift != 0 {
		return nil, errors.New("a segment is cut short")
	}
	return numbers, nil
}
