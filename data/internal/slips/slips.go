// Package slips puts the mistakes that people make into working code.
//
// From
//
//	const user = await load(id)
//
// it may draw a missing await, a misspelt name, another variable for id, and so on.
// Each slip changes behaviour or breaks a type, parses, and can usually be undone from the rest of the file.
// These are heuristics: a few slips are harmless. docs/mutants.md lists the families.
package slips

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

// Slip is a bug: Text replaces the source's bytes from Start up to End.
type Slip struct {
	Start, End int
	Text       string
	Kind       string
}

const (
	maxLines = 5
	// A rule may decline a site when it looks closer, so Draw tries several.
	maxAttempts = 64
)

// Injector draws slips for one tree. One goroutine may use it at a time.
type Injector struct {
	tree   *slicer.Tree
	nodes  []slicer.Node
	source string
	types  *infer.File
	random *rand.Rand // that of the current Draw

	sites      []site    // grouped by pattern
	starts     []int32   // where each pattern's sites start, and then their end
	cumulative []float64 // running sum of the patterns' weights
}

// site is a node at which a pattern applies.
type site struct{ pattern, node int32 }

// New indexes a tree.
func New(tree *slicer.Tree, types *infer.File) *Injector {
	in := &Injector{tree: tree, nodes: tree.Nodes, source: string(tree.Source), types: types}
	found := in.findSites()
	in.starts, in.cumulative = make([]int32, len(patterns)+1), make([]float64, len(patterns))
	for _, s := range found {
		in.starts[s.pattern+1]++
	}
	total := 0.0
	for p := range patterns {
		// The square root keeps a file's one rare site from being drawn over and over, and its common ones from crowding out the rest.
		total += patterns[p].weight * math.Sqrt(float64(in.starts[p+1]))
		in.cumulative[p] = total
		in.starts[p+1] += in.starts[p]
	}
	in.sites = make([]site, len(found))
	next := slices.Clone(in.starts)
	for _, s := range found {
		in.sites[next[s.pattern]] = s
		next[s.pattern]++
	}
	return in
}

// Draw returns a random slip, or false if it finds none.
func (in *Injector) Draw(random *rand.Rand) (Slip, bool) {
	if len(in.sites) == 0 {
		return Slip{}, false
	}
	total := in.cumulative[len(in.cumulative)-1]
	for range maxAttempts {
		p, _ := slices.BinarySearch(in.cumulative, (1-random.Float64())*total)
		sites := in.sites[in.starts[p]:in.starts[p+1]]
		if slip, ok := in.slipAt(sites[random.IntN(len(sites))], random); ok {
			return slip, true
		}
	}
	return Slip{}, false
}

func (in *Injector) slipAt(s site, random *rand.Rand) (Slip, bool) {
	in.random = random
	rule := patterns[s.pattern].rule
	slip := rule.slip(node{in, int(s.node)})
	if slip.Start > slip.End || slip.Text == in.source[slip.Start:slip.End] || in.joinsPreviousLine(slip) {
		return Slip{}, false
	}
	slip = in.trim(slip)
	slip.Kind = rule.kind
	return slip, lineCount(slip.Text) <= maxLines && lineCount(in.source[slip.Start:slip.End]) <= maxLines
}

func lineCount(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// trim drops the words and marks at both ends that the slip leaves as they were.
func (in *Injector) trim(slip Slip) Slip {
	old, text := in.source[slip.Start:slip.End], slip.Text
	same, head, tail := min(len(old), len(text)), 0, 0
	for i := 0; i < same && old[i] == text[i]; i++ {
		if !isWordByte(old[i]) {
			head = i + 1
		}
	}
	for i := 1; i <= same-head && old[len(old)-i] == text[len(text)-i]; i++ {
		if !isWordByte(old[len(old)-i]) {
			tail = i
		}
	}
	return Slip{Start: slip.Start + head, End: slip.End - tail, Text: text[head : len(text)-tail]}
}

// joinsPreviousLine reports whether the slip makes its line start with a bracket or a sign
// after a line with no semicolon, so that both would be read as one statement.
func (in *Injector) joinsPreviousLine(slip Slip) bool {
	first := strings.TrimLeft(slip.Text, " \t")
	if first == "" {
		first = strings.TrimLeft(in.source[slip.End:], " \t\r\n")
	}
	if first == "" || !strings.Contains("([`+-/<", first[:1]) || strings.HasPrefix(first, "//") {
		return false
	}
	before := strings.TrimRight(in.source[:slip.Start], " \t")
	if !strings.HasSuffix(before, "\n") || strings.HasPrefix(in.source[slip.Start:], first[:1]) {
		return false
	}
	before = strings.TrimSpace(before)
	return before != "" && !strings.Contains(";{(,[>", before[len(before)-1:])
}
