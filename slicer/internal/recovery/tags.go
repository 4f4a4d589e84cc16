package recovery

import (
	"bytes"
	"slices"
	"strings"
)

// tag is a JSX tag that opens or closes an element.
type tag struct {
	at     int
	name   string
	closes bool
}

// tagsIn guesses the tags of a text, apart from those that close themselves.
func tagsIn(text []byte) (tags []tag) {
	for at, c := range text {
		if c != '<' {
			continue
		}
		closes := bytes.HasPrefix(text[at:], []byte("</"))
		switch names, end := tagNames(text, at+1); {
		case end == 0 || !closes && text[end-1] == '/':
		case len(names) == 0:
			tags = append(tags, tag{at, "", closes})
		case closes || at == 0 || !isNameByte(text[at-1]): // not the arguments of a type
			tags = append(tags, tag{at, string(text[names[0].Start:names[0].Stop]), closes})
		}
	}
	return tags
}

// How many elements are considered, from the error backwards, and how many are taken for unclosed.
const maxElements, maxUnclosed = 64, 2

// tagRepairs closes the elements before an offset whose indented block does not close them.
func tagRepairs(text, code []byte, offset int) (repairs []repair) {
	tags, surplus := tagsIn(text), map[string]int{}
	step := map[bool]int{false: 1, true: -1}
	for _, t := range tags {
		surplus[t.name] += step[t.closes]
	}
	considered, unclosed := 0, 0
	for i, open := range slices.Backward(tags) {
		if open.closes || open.at > offset || surplus[open.name] <= 0 || code[open.at] != '<' {
			continue
		}
		if considered++; considered > maxElements || unclosed == maxUnclosed {
			break
		}
		block, depth := indentedBlock(code, open.at), 1
		for next := i + 1; next < len(tags) && tags[next].at < block.Stop && depth > 0; next++ {
			if tags[next].name == open.name {
				depth += step[tags[next].closes]
			}
		}
		if depth == 0 {
			continue
		}
		unclosed++
		for end := block.Stop; end > max(open.at, block.Stop-maxEnds); end-- {
			repairs = append(repairs, inserting(end, "</"+open.name+">"))
			if strings.IndexByte(",;)]}", code[end-1]) < 0 {
				break
			}
		}
	}
	return repairs
}
