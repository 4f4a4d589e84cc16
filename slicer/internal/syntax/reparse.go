package syntax

import (
	"bytes"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/recovery"
)

// listPrefixes holds, for each list that reads the same wherever it stands, the
// text that leads into one. A closing brace ends all but the program.
var listPrefixes = map[string]string{
	Program: "", Block: "function f(){", ClassBody: "class f{", SwitchBody: "switch(f){", Object: "f={", InterfaceBody: "interface f{",
}

// region is a run of a list's children that holds a change. Where the list
// allows, it starts and ends with an unchanged child: if those two parse as
// before, then so does all that lies beyond them.
type region struct {
	list          int
	before, after int // the unchanged children, or None at an end of the list
	start, stop   int // in the old source
}

// Reparse returns what Parse would for a source that is much like t's, but
// parses only the statements or members around the difference.
func (t *Tree) Reparse(source []byte) (*Tree, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	if bytes.Equal(source, t.Source) {
		same := *t
		same.Source = source
		return &same, nil
	}
	if t.Page != nil {
		return parsePage(t.Page.Dialect, source, t.blocks)
	}
	if len(t.Errors) == 0 && t.Dialect != dialect.Java {
		if tree := t.reparseRegion(source, t.regionAround(Difference(t.Source, source))); tree != nil {
			return tree, nil
		}
	}
	return Parse(t.Dialect, source)
}

// Difference is the span of old outside which the two texts agree.
func Difference(old, changed []byte) (start, stop int) {
	const step = 64
	shared, suffix := min(len(old), len(changed)), 0
	for _, size := range []int{step, 1} {
		for start+size <= shared && bytes.Equal(old[start:][:size], changed[start:][:size]) {
			start += size
		}
	}
	for _, size := range []int{step, 1} {
		for start+suffix+size <= shared && bytes.Equal(old[len(old)-suffix-size:][:size], changed[len(changed)-suffix-size:][:size]) {
			suffix += size
		}
	}
	return start, len(old) - suffix
}

// regionAround finds the region in the innermost list around a span.
func (t *Tree) regionAround(start, stop int) region {
	s := region{before: None, after: None, stop: len(t.Source)}
	// The region's own depth is checked apart, and the two must stay under the limit together.
	for n, depth := 1, 0; n < len(t.Nodes) && t.Nodes[n].Start < start && depth < MaxDepth/8; {
		node := &t.Nodes[n]
		if node.Stop <= stop {
			n = node.End
			continue
		}
		if listPrefixes[node.Kind] != "" {
			s.list, s.start, s.stop = n, node.Start+1, node.Stop-1
		}
		n, depth = n+1, depth+1
	}
	for c := range t.Children(s.list) {
		if node := &t.Nodes[c]; node.Stop < start {
			s.before, s.start = c, node.Start
		} else if node.Start > stop {
			s.after, s.stop = c, node.Stop
			break
		}
	}
	return s
}

// reparseRegion returns nil if the change reaches beyond the region, or breaks it.
func (t *Tree) reparseRegion(source []byte, s region) *Tree {
	kind, growth := t.Kind(s.list), len(source)-len(t.Source)
	opening := listPrefixes[kind]
	text := slices.Concat([]byte(opening), source[s.start:s.stop+growth], []byte("}")[:min(1, len(opening))])
	raw, hasErrors := concrete.Parse(t.grammar, text)
	if hasErrors || nesting(raw) > MaxDepth/2 || t.Dialect != dialect.JavaScript && ambiguousArrows(raw) > 0 {
		return nil
	}
	part := build(t.Dialect, text, recovery.Tree(t.grammar, text, raw, false))
	list := slices.IndexFunc(part.Nodes, func(n Node) bool { return n.Kind == kind })
	if list < 0 || len(part.Errors) > 0 || part.Nodes[list].Stop != len(text) || part.Nodes[list].Start != max(0, len(opening)-1) {
		return nil
	}
	offset := s.start - len(opening)
	stays := func(old, parsed, moved int) bool {
		return old == None || parsed != None && part.Kind(parsed) == t.Kind(old) &&
			part.Nodes[parsed].Start+offset == t.Nodes[old].Start+moved && part.Nodes[parsed].Stop+offset == t.Nodes[old].Stop+moved
	}
	if !stays(s.before, part.First(list), 0) || !stays(s.after, part.Last(list), growth) {
		return nil
	}
	return t.splice(source, s, part, list)
}

// splice builds the tree of source from t, with the children of a list of part in place of the region.
func (t *Tree) splice(source []byte, s region, part *Tree, list int) *Tree {
	first, end := max(s.before, s.list+1), t.Nodes[s.list].End
	if s.after != None {
		end = t.Nodes[s.after].End
	}
	fresh, opening := part.Nodes[list+1:], len(listPrefixes[t.Kind(s.list)])
	growth, added := len(source)-len(t.Source), len(fresh)-(end-first)
	offset, shift := s.start-opening, first-(list+1)
	fromPart := func(n int) int {
		switch n {
		case list:
			return s.list
		case 0: // owns the semicolons that start a line
			return 0
		}
		return n + shift
	}
	fromOld := func(n int) int {
		if n >= end {
			return n + added
		}
		return n
	}

	nodes := slices.Concat(t.Nodes[:first], fresh, t.Nodes[end:])
	for n := s.list; n != None; n = nodes[n].Parent {
		nodes[n].End += added
		nodes[n].Stop += growth
	}
	for n := first; n < end+added; n++ {
		node := &nodes[n]
		node.Parent, node.End, node.Start, node.Stop = fromPart(node.Parent), node.End+shift, node.Start+offset, node.Stop+offset
	}
	for n := end + added; n < len(nodes); n++ {
		node := &nodes[n]
		node.Parent, node.End, node.Start, node.Stop = fromOld(node.Parent), node.End+added, node.Start+growth, node.Stop+growth
	}

	inside := part.TokensIn(opening, s.stop+growth-offset)
	tokens := append(make([]Token, 0, len(t.Tokens)+len(inside)), t.TokensIn(0, s.start)...)
	for _, token := range inside {
		tokens = append(tokens, Token{token.Start + int32(offset), token.Stop + int32(offset), int32(fromPart(int(token.Owner)))})
	}
	for _, token := range t.TokensIn(s.stop, len(t.Source)) {
		tokens = append(tokens, Token{token.Start + int32(growth), token.Stop + int32(growth), int32(fromOld(int(token.Owner)))})
	}
	return &Tree{Dialect: t.Dialect, grammar: t.grammar, Source: source, Nodes: nodes, Tokens: tokens, lineStarts: lineStarts(source)}
}
