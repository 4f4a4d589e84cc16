package features

import (
	"bytes"
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// difference says that the file's tokens from start up to end become those of the fixed version from newStart up to newEnd.
type difference struct{ start, end, newStart, newEnd int }

func (d difference) shifted(by int) difference {
	return difference{d.start + by, d.end + by, d.newStart + by, d.newEnd + by}
}

// comparison is a part of a file beside the same part of its fixed version.
type comparison struct {
	*spanFile
	first, last int // the positions of the part
	fixed       []token
	fixedIDs    []int32
}

const (
	// Versions are compared over so many lines around the bytes that differ.
	comparedLines = 6
	// A change that spans more tokens on both sides is not aligned.
	mostAligned = 256
)

// compare takes the bytes from start up to end of the file, which are those from fixedStart up to fixedEnd of its fixed version.
func (f *spanFile) compare(start, end int, fixed *slicer.Tree, fixedStart, fixedEnd int) *comparison {
	from, to, source := start, end, f.tree.Source
	for range comparedLines + 1 {
		from = max(0, bytes.LastIndexByte(source[:from], '\n'))
		if i := bytes.IndexByte(source[to:], '\n'); i >= 0 {
			to += i + 1
		} else {
			to = len(source)
		}
	}
	// Other bugs may be near, in which case the versions differ there too.
	for from < start && !bytes.HasSuffix(fixed.Source[:fixedStart], source[from:start]) {
		from = (from + start + 1) / 2
	}
	for to > end && !bytes.HasPrefix(fixed.Source[fixedEnd:], source[end:to]) {
		to = (to + end) / 2
	}
	c := &comparison{spanFile: f, first: f.positionAt(from), last: f.positionAt(to), fixed: f.tokenise(fixed, fixedStart-(start-from), fixedEnd+to-end)}
	for c.first < c.last && f.tokens[c.first].isOmitted() {
		c.first++
	}
	for c.last < len(f.tokens) && f.tokens[c.last].isOmitted() {
		c.last++
	}
	for _, t := range c.fixed {
		c.fixedIDs = append(c.fixedIDs, t.value)
	}
	return c
}

// differences returns at most so many, with the first on a line if it can be. There are none if the tokens are the same, or differ too widely.
func (c *comparison) differences(line, most int) []difference {
	prefix, suffix := commonEnds(c.sequence[c.first:c.last], c.fixedIDs)
	whole := difference{c.first + prefix, c.last - suffix, prefix, len(c.fixed) - suffix}
	if min(whole.end-whole.start, whole.newEnd-whole.newStart) > 0 && max(whole.end-whole.start, whole.newEnd-whole.newStart) > mostAligned {
		return nil
	}
	partners, _ := align(c.sequence[whole.start:whole.end], c.fixedIDs[whole.newStart:whole.newEnd])
	var all []difference
	open := difference{start: whole.start, newStart: whole.newStart}
	for i, partner := range append(partners, whole.newEnd-whole.newStart) {
		if partner < 0 {
			continue
		}
		if open.end, open.newEnd = whole.start+i, whole.newStart+partner; open.start < open.end || open.newStart < open.newEnd {
			all = append(all, open)
		}
		open = difference{start: open.end + 1, newStart: open.newEnd + 1}
	}
	// The same edit should always be made by the same choices. So spans are joined where one choice copies what lies between them.
	for i := 1; i < len(all); i++ {
		_, furthest := c.shifts(all, i)
		for by := 0; by <= furthest; by++ {
			if later := all[i].shifted(by); c.isOneCopy(all[i-1].end, later.start) {
				all[i-1].end, all[i-1].newEnd = later.end, later.newEnd
				all, i = slices.Delete(all, i, i+1), i-1
				break
			}
		}
	}
	for len(all) > most {
		nearest := 1
		for i := 2; i < len(all); i++ {
			if all[i].start-all[i-1].end < all[nearest].start-all[nearest-1].end {
				nearest = i
			}
		}
		all[nearest-1].end, all[nearest-1].newEnd = all[nearest].end, all[nearest].newEnd
		all = slices.Delete(all, nearest, nearest+1)
	}
	for i := range all {
		all[i] = c.bestShift(all, i, line)
	}
	return all
}

// isOneCopy reports whether a span of one line is one token or one short expression.
func (c *comparison) isOneCopy(start, end int) bool {
	if start >= end || c.tokens[start].line != c.tokens[end-1].line || c.startsLine(start) || c.startsLine(end) {
		return start >= end
	}
	n := c.nodeCovering(start, end)
	return end == start+1 || n >= 0 && end-start <= longestPhrase && isPhrase(&c.tree.Nodes[n], true)
}

// shifts returns how far an insertion or a removal can move to the left and to the right, and still give the same tokens.
func (c *comparison) shifts(all []difference, i int) (left, right int) {
	d, lowest, highest := all[i], c.first, c.last
	if i > 0 {
		lowest = all[i-1].end + 1
	}
	if i+1 < len(all) {
		highest = all[i+1].start - 1
	}
	ids, start, end := c.sequence, d.start, d.end
	if d.start == d.end {
		ids, start, end = c.fixedIDs, d.newStart, d.newEnd
	} else if d.newStart < d.newEnd {
		return 0, 0
	}
	for d.start+left > lowest && ids[start+left-1] == ids[end+left-1] {
		left--
	}
	for d.end+right < highest && ids[start+right] == ids[end+right] {
		right++
	}
	return left, right
}

// bestShift prefers a start on the line, then balanced brackets, then whole lines, and then the left.
func (c *comparison) bestShift(all []difference, i, line int) difference {
	left, right := c.shifts(all, i)
	best, bestScore := all[i], -1
	first, last := c.firstOn(line), c.firstOn(line+1)
	for by := left; by <= right && left < right; by++ {
		d, score := all[i].shifted(by), 0
		changed := c.tokens[d.start:d.end]
		if d.start == d.end {
			changed = c.fixed[d.newStart:d.newEnd]
		}
		if i > 0 || first <= d.start && (d.start < last || d.start == last && d.end == last) {
			score += 8
		}
		if isBalanced(changed) {
			score += 4
		}
		if final := changed[len(changed)-1].mark; c.startsLine(d.start) && (final == semicolon || final == closeBrace || final == comma) {
			score += 2
		}
		if score > bestScore {
			best, bestScore = d, score
		}
	}
	return best
}
