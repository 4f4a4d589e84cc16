package syntax

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/markup"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// Each block is a run of both parsers.
const maxScripts = 1000

// parsePage parses each <script> block by itself, so that an error or a missing semicolon
// ends with its block, and joins their statements under one root. The trees of an
// earlier version's blocks, if there are any, make that cheaper.
func parsePage(d dialect.Dialect, source []byte, earlier []*Tree) (*Tree, error) {
	page := markup.Scan(d, source)
	if len(page.Scripts) > maxScripts {
		return nil, fmt.Errorf("source has more <script> blocks than the limit of %d", maxScripts)
	}
	t := &Tree{Source: source, Page: page, Nodes: []Node{{Kind: Program, Parent: None, End: 1, Stop: len(source)}}, lineStarts: lineStarts(source)}
	for i, script := range page.Scripts {
		var (
			block *Tree
			err   error
		)
		if text := source[script.Start:script.Stop]; i < len(earlier) && earlier[i].Dialect == script.Dialect {
			block, err = earlier[i].Reparse(text)
		} else {
			block, err = Parse(script.Dialect, text)
		}
		if err != nil {
			return nil, err
		}
		t.appendBlock(block, script.Start)
	}
	return t, nil
}

// appendBlock adds the statements of a block that starts at an offset.
func (t *Tree) appendBlock(block *Tree, offset int) {
	shift := len(t.Nodes) - 1
	renumbered := func(n int) int {
		if n == 0 {
			return 0
		}
		return n + shift
	}
	for _, node := range block.Nodes[1:] {
		node.Parent, node.End, node.Start, node.Stop = renumbered(node.Parent), node.End+shift, node.Start+offset, node.Stop+offset
		t.Nodes = append(t.Nodes, node)
	}
	t.Nodes[0].End = len(t.Nodes)
	for _, token := range block.Tokens {
		t.Tokens = append(t.Tokens, Token{token.Start + int32(offset), token.Stop + int32(offset), int32(renumbered(int(token.Owner)))})
	}
	for _, at := range block.Errors {
		t.Errors = append(t.Errors, at+offset)
	}
	t.Dialect, t.blocks = max(t.Dialect, block.Dialect), append(t.blocks, block)
}

func (t *Tree) checkPage() error {
	for i, block := range t.blocks {
		if block.Check() != nil {
			// With the lines before it, the message has the file's line number.
			before := bytes.Repeat([]byte("\n"), t.Line(t.Page.Scripts[i].Start)-1)
			return validity.Check(block.Dialect, slices.Concat(before, block.Source))
		}
	}
	return nil
}
