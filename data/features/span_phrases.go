package features

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// A phrase is several tokens of the file that can be copied in one choice.
type phrase struct {
	start, end int
	node       int // the expression that it is, or -1
	uses       int // near the line
	// left and right are how many tokens around it agree with those around the span.
	left, right int
}

const (
	longestPhrase = 24
	// Expressions are taken from the line, and from so many tokens above and below it.
	phrasesAbove, phrasesBelow = 260, 120
	// So many are offered of the span's own, of the rest of the line, from nearby, and from places that agree with the span's surroundings.
	mostFromSpan, mostFromLine, mostFromNearby, mostContinuations = 6, 5, 6, 4
)

// isPhrase reports whether a node is an expression that is worth copying. Off the line, only paths and calls are.
func isPhrase(node *slicer.Node, isOnLine bool) bool {
	switch node.Kind {
	case "member_expression":
		return node.Field != "callee" || isOnLine
	case "call_expression", "subscript_expression":
		return true
	case "binary_expression", "unary_expression", "new_expression", "await_expression", "ternary_expression", "parenthesized_expression", "template_string",
		"object", "array", "arrow_function", "update_expression", "as_expression", "non_null_expression", "generic_type", "array_type",
		"jsx_element", "jsx_self_closing_element":
		return isOnLine
	}
	return false
}

// findPhrases lists the expressions of the line, and then the distinct ones near it, the nearest and commonest first.
func (c *spanContext) findPhrases() []phrase {
	var onLine, nearby []phrase
	for position := max(0, c.first-phrasesAbove); position < min(len(c.tokens), c.last+phrasesBelow); position++ {
		own := &c.tokens[position]
		for n := int(own.owner); n > 0 && c.tree.Nodes[n].Start == int(own.start); n = c.parent(n) {
			if !isPhrase(&c.tree.Nodes[n], c.isOnLine(position)) {
				continue
			}
			end := position + 1
			for end < len(c.tokens) && end <= position+longestPhrase && int(c.tokens[end].start) < c.tree.Nodes[n].Stop {
				end++
			}
			p := phrase{start: position, end: end, node: n, uses: 1}
			if end-position > longestPhrase || !c.isOnLine(position) && end-position > longestPhrase/2 {
				break
			} else if c.isOnLine(position) {
				onLine = append(onLine, p)
			} else if i := c.indexOfPhrase(nearby, p); i < 0 {
				nearby = append(nearby, p)
			} else if p.uses = nearby[i].uses + 1; position < c.first {
				nearby[i] = p
			} else {
				nearby[i].uses++
			}
		}
	}
	cost := func(p phrase) int { return (20 + max(c.first-p.end, 2*(p.start-c.last))) * (p.end - p.start) / p.uses }
	slices.SortStableFunc(nearby, func(a, b phrase) int { return cost(a) - cost(b) })
	return append(onLine, nearby[:min(len(nearby), 4*mostFromNearby)]...)
}

func (c *spanContext) indexOfPhrase(list []phrase, p phrase) int {
	wanted := c.sequence[p.start:p.end]
	return slices.IndexFunc(list, func(other phrase) bool { return slices.Equal(c.sequence[other.start:other.end], wanted) })
}

// findContinuations lists what the file has between the tokens that are written last and those that follow the span.
func (e *spanEdit) findContinuations() (found []phrase) {
	e.eachContinuation(func(start, left int) {
		nesting, taken := 0, 0
		for end := start + 1; end <= min(len(e.tokens), start+longestPhrase/2) && nesting >= -2 && taken < 2; end++ {
			nesting += e.tokens[end-1].mark.nesting()
			if end == start+1 || nesting+e.nesting != 0 || start < e.end && end > e.start {
				continue
			}
			if right := e.agreement(e.end, end, 1); right > 0 && left+right > 3 {
				found, taken = append(found, phrase{start: start, end: end, node: -1, uses: 1, left: left, right: right}), taken+1
			}
		}
	})
	slices.SortStableFunc(found, func(a, b phrase) int { return cmp.Or(b.left+b.right-a.left-a.right, a.end-a.start-(b.end-b.start)) })
	return found
}

// choosePhrases returns the distinct phrases that are offered for the next token.
func (e *spanEdit) choosePhrases() []phrase {
	chosen := make([]phrase, 0, mostFromSpan+mostFromLine+mostFromNearby+mostContinuations)
	take := func(from []phrase, most int, wanted func(phrase) bool) {
		for _, p := range from {
			if !wanted(p) {
				continue
			} else if i := e.indexOfPhrase(chosen, p); i >= 0 {
				if chosen[i].uses += p.uses; p.left+p.right > chosen[i].left+chosen[i].right {
					chosen[i].left, chosen[i].right = p.left, p.right
				}
			} else if most > 0 {
				chosen, most = append(chosen, p), most-1
			}
		}
	}
	if !e.followsOperand() && !e.markBehind(1).isDot() {
		all := e.listCopyable().phrases
		isInSpan := func(p phrase) bool { return p.start >= e.start && p.end <= e.end }
		take(all, mostFromSpan, isInSpan)
		// Guards and defaults repeat the expression that follows them.
		take(all, mostFromLine-2, func(p phrase) bool { return p.start == e.end })
		take(all, mostFromLine, func(p phrase) bool {
			return e.isOnLine(p.start) && !isInSpan(p) && p.start != e.end && p.end-p.start <= longestPhrase/2
		})
		take(all, mostFromNearby, func(p phrase) bool { return !e.isOnLine(p.start) && p.start != e.end })
	}
	continuations := e.findContinuations()
	take(continuations[:min(len(continuations), 4*mostContinuations)], mostContinuations, func(phrase) bool { return true })
	return chosen
}

// listPhrases offers phrases to copy.
func (e *spanEdit) listPhrases(out *Candidates) {
	to := &out.Options
	for _, p := range e.choosePhrases() {
		isWritten := slices.ContainsFunc(e.written, func(w written) bool { return int(w.source) == p.start })
		to.add(phraseLength.about(p.end-p.start), e.describePlace(p.start, isWritten), pairOfMatches(matchAround, p.left, p.right), valueUses.about(p.uses),
			e.typeFeature(coveredNodeType, p.node), ownMark.is(int(e.markAt(p.start))), markBefore.is(int(e.markAt(p.start-1))), markAfter.is(int(e.markAt(p.end))),
			tokensLeft.about(max(p.end-e.end, e.end-p.end)), likeLine.is(e.sharedWithLine(p)))
		if lines := e.lineAt(p.start) - e.line; lines > 0 {
			to.add(usedBelow.about(lines))
		} else {
			to.add(usedAbove.about(-lines))
		}
		head := p.end - 1
		if p.node >= 0 {
			head = e.headOf(p.node)
			e.describeFit(to, p.node)
		}
		for head > p.start && implied[e.markAt(head)] {
			head--
		}
		if row, isShown := e.rowOf(head); isShown {
			to.add(Row.at(row))
		}
		if e.markAt(head) == noMark {
			to.add(e.describeValue(e.valueAt(head))...)
		}
		out.offer(action{kind: copyPhrase, start: int32(p.start), end: int32(p.end), node: int32(p.node)})
	}
}

// sharedWithLine is 0, 1 or 2 as the line has none, some or all of a phrase's words.
func (e *spanEdit) sharedWithLine(p phrase) int {
	var words uint64
	for position := p.start; position < p.end; position++ {
		words |= e.valueAt(position).wordBits
	}
	return overlap(words, e.listCopyable().lineWords)
}
