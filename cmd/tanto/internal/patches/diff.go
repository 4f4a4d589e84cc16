package patches

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
)

// WriteRanked prints each suggestion as a diff of its own, under its score.
func WriteRanked(w io.Writer, suggestions []Suggestion, colour bool) error {
	folder := DiffFolder(suggestions)
	for i, s := range suggestions {
		diff := s.diffTo(folder, s.Apply(s.Source))
		if colour {
			w, diff = terminal.Unescaped(w), coloured(string(terminal.Escape([]byte(diff))))
		}
		if _, err := fmt.Fprintf(w, "Patch %d of %d, score %.3g\n%s\n", i+1, len(suggestions), s.Score, diff); err != nil {
			return err
		}
	}
	return nil
}

// WriteDiff prints one diff with the best patch of each line. A patch that overlaps or adjoins a better one is left out.
func WriteDiff(w io.Writer, suggestions []Suggestion) error {
	folder := DiffFolder(suggestions)
	for _, file := range byFile(suggestions) {
		var taken []Suggestion
		for _, line := range byLine(file) {
			if !slices.ContainsFunc(taken, func(s Suggestion) bool { return s.Start <= line[0].End && line[0].Start <= s.End }) {
				taken = append(taken, line[0])
			}
		}
		slices.SortFunc(taken, func(a, b Suggestion) int { return cmp.Compare(b.Start, a.Start) })
		patched := file[0].Source
		for _, s := range taken {
			patched = s.Apply(patched)
		}
		if _, err := io.WriteString(w, file[0].diffTo(folder, patched)); err != nil {
			return err
		}
	}
	return nil
}

func (s Suggestion) diffTo(folder string, patched []byte) string {
	name := s.diffName(folder)
	return udiff.Unified(label("a/"+name), label("b/"+name), string(s.Source), string(patched))
}

// label quotes a file name as git does, so that no part of it is read as a time stamp or as another line.
func label(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() > len(name) {
		return `"` + escaped.String() + `"`
	} else if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func coloured(diff string) string {
	const bold, red, green, cyan, headerLines = "1", "31", "32", "36", 2
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	for i, line := range lines {
		style := map[string]string{"-": red, "+": green, "@": cyan}[line[:min(1, len(line))]]
		if i < headerLines {
			style = bold
		}
		if style != "" {
			lines[i] = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
