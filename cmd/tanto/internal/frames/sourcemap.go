package frames

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// SourceMap leads from generated code back to its sources, as ECMA-426 defines.
type SourceMap struct {
	sources []string
	// lines has the segments of each generated line, in order of column.
	lines map[int][]segment
}

// ErrNoSourceMap is the error for a file that has no source map.
var ErrNoSourceMap = errors.New("the file has no source map")

var mapComment = regexp.MustCompile(`(?m)^\s*/[/*][#@] sourceMappingURL=([^\r\n]+?)\s*(?:\*/)?\s*$`)

// OpenSourceMap reads the map that a generated file holds or names in its last comment, or else the .map file beside it.
func OpenSourceMap(generatedPath string) (*SourceMap, error) {
	code, err := os.ReadFile(generatedPath)
	if err != nil {
		return nil, err
	}
	folder, mapPath := filepath.Dir(generatedPath), generatedPath+".map"
	if comments := mapComment.FindAllSubmatch(code, -1); comments != nil {
		address := string(comments[len(comments)-1][1])
		if strings.HasPrefix(address, "data:") {
			content, err := decodeDataURL(address)
			if err != nil {
				return nil, fmt.Errorf("the source map in %s: %w", generatedPath, err)
			}
			return ParseSourceMap(content, folder)
		}
		mapPath = locate(folder, address)
	}
	if !isFile(mapPath) {
		return nil, fmt.Errorf("%s: %w", generatedPath, ErrNoSourceMap)
	}
	content, err := os.ReadFile(mapPath)
	if err != nil {
		return nil, err
	}
	return ParseSourceMap(content, filepath.Dir(mapPath))
}

func decodeDataURL(address string) ([]byte, error) {
	header, body, _ := strings.Cut(address, ",")
	if strings.HasSuffix(header, ";base64") {
		return base64.StdEncoding.DecodeString(body)
	}
	text, err := url.PathUnescape(body)
	return []byte(text), err
}

// locate finds the file that a map's URL or path names. Bundlers' URLs, such as webpack://app/./src/a.ts, count as relative.
func locate(folder, address string) string {
	name := plainPath(address)
	if !filepath.IsAbs(name) || urlStart.MatchString(address) && !strings.HasPrefix(address, "file:") {
		name = filepath.Join(folder, name)
	}
	// The standard asks for percent-encoding, but most compilers write paths as they are.
	if decoded, err := url.PathUnescape(name); err == nil && !isFile(name) && isFile(decoded) {
		return decoded
	}
	return name
}

type mapJSON struct {
	SourceRoot string
	Sources    []string
	Mappings   string
	Sections   []struct {
		Offset struct{ Line, Column int }
		Map    mapJSON
	}
}

// ParseSourceMap reads a map whose relative sources start from folder.
func ParseSourceMap(content []byte, folder string) (*SourceMap, error) {
	var file mapJSON
	m := &SourceMap{lines: map[int][]segment{}}
	err := json.Unmarshal(content, &file)
	if err == nil {
		err = m.add(file, folder, 0, 0)
	}
	for _, section := range file.Sections {
		err = cmp.Or(err, m.add(section.Map, folder, section.Offset.Line, section.Offset.Column))
	}
	if err != nil {
		return nil, fmt.Errorf("not a source map: %w", err)
	}
	return m, nil
}

// Original returns the source's place for one in the generated file. Lines and columns count from 1, in
// UTF-16 code units as in stack traces. A column before the line's first mapping, or 0, stands for that mapping.
func (m *SourceMap) Original(line, column int) (path string, originalLine, originalColumn int, ok bool) {
	found, ok := segmentAt(m.lines[line-1], column-1)
	if !ok {
		return "", 0, 0, false
	}
	return m.sources[found.source], found.line + 1, found.column + 1, true
}

// Original follows the source map of the location's file, if it has one that leads to a file of the project at root.
// Otherwise it returns the location as it is.
func (l Location) Original(root string) Location {
	m, err := OpenSourceMap(l.Path)
	if err != nil {
		return l
	}
	if path, line, column, ok := m.Original(l.Line, l.Column); ok {
		if path = newResolver(root).resolve(path); path != "" {
			l.Path, l.Line, l.Column = path, line, column
		}
	}
	return l
}
