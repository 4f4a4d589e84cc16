package concrete

import "bytes"

// To see whether a statement ends, the grammar looks past all the comments that
// follow, and does so again after each of them. Longer runs than this are
// therefore parsed as one comment.
const longRun = 64

type span struct{ start, stop int }

// commentRuns finds what look like long runs of comments. They may be text in a template.
func commentRuns(source []byte) (runs []span) {
	for at := 0; ; {
		slash := bytes.IndexByte(source[at:], '/')
		if slash < 0 {
			return runs
		}
		// The first comment stays apart, so that the line end after it still shows.
		var run span
		count, next := 0, at+slash
		for at = next + 1; ; count++ {
			length := commentLength(source[next:])
			if length < 0 {
				return runs
			} else if length == 0 {
				break
			}
			if at = next + length; run.start == 0 && count > 0 && (source[next-1] == '\n' || count >= longRun/2) {
				run.start = next
			}
			run.stop, next = at, len(source)-len(bytes.TrimLeft(source[at:], " \t\r\n"))
		}
		if count > longRun {
			runs = append(runs, run)
		}
	}
}

// commentLength measures the comment that text starts with. It is 0 for none, and -1 for one without an end.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		return bytes.IndexAny(text, "\r\n")
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + 4
		}
		return -1
	}
	return 0
}

// joining makes one comment of each run.
func joining(source []byte, runs []span) []byte {
	text := bytes.Clone(source)
	for _, run := range runs {
		for i := run.start; i < run.stop; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
		copy(text[run.start:], "/*")
		copy(text[run.stop-2:], "*/")
	}
	return text
}

// confirmed keeps the runs that the tree shows as comments.
func confirmed(runs []span, nodes []Node) (kept []span) {
	for i := range nodes {
		node := &nodes[i]
		for len(runs) > 0 && runs[0].start < int(node.Start) {
			runs = runs[1:]
		}
		if len(runs) > 0 && runs[0] == (span{int(node.Start), int(node.Stop)}) && node.Kind() == "comment" {
			kept = append(kept, runs[0])
		}
	}
	return kept
}
