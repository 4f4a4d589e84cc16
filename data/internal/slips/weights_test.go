package slips

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/slicer"
)

// These tools print the columns of weights.go, and the shares that result. docs/mutants.md says how to run them.
var (
	pairsFile  = flag.String("pairs", "", "count the kinds of slip that the fixes in this JSON Lines file undo")
	fitWeights = flag.Bool("fit", false, "fit the weights to the files of -sources")
	showShares = flag.Bool("shares", false, "print each kind's share of the draws from the files of -sources")
)

func kinds() (names []string) {
	for _, r := range rules {
		if !slices.Contains(names, r.kind) {
			names = append(names, r.kind)
		}
	}
	return names
}

func tokens(text string) (list []string) {
	lex.EachToken([]byte(text), func(start, stop int) {
		if token := text[start:stop]; token != ";" {
			list = append(list, strings.ReplaceAll(token, `"`, "'"))
		}
	})
	return list
}

// changedLines returns the whole lines that differ: fixed[start:stop], and the buggy text in their place.
func changedLines(buggy, fixed string) (start, stop int, text string) {
	same, tail := min(len(buggy), len(fixed)), 0
	for i := 0; i < same && buggy[i] == fixed[i]; i++ {
		if fixed[i] == '\n' {
			start = i + 1
		}
	}
	for i := 1; i <= same-start+1 && i <= same; i++ {
		if buggy[len(buggy)-i] != fixed[len(fixed)-i] {
			break
		}
		if fixed[len(fixed)-i] == '\n' {
			tail = i - 1
		}
	}
	return start, len(fixed) - tail, buggy[start : len(buggy)-tail]
}

// classify names the kinds of slip that can turn the fixed tree back into the buggy source.
func classify(fixed *slicer.Tree, buggy string, random *rand.Rand) (found []string) {
	in := newInjector(fixed)
	start, stop, text := changedLines(buggy, in.source)
	want := tokens(text)
	for _, s := range in.sites {
		if n := in.nodes[s.node]; n.Stop < start-200 || n.Start > stop || slices.Contains(found, patterns[s.pattern].rule.kind) {
			continue
		}
		for range 12 {
			slip, ok := in.slipAt(s, random)
			if ok && slip.Start >= start && slip.End <= stop && slices.Equal(tokens(in.source[start:slip.Start]+slip.Text+in.source[slip.End:stop]), want) {
				found = append(found, slip.Kind)
				break
			}
		}
	}
	if len(found) == 0 {
		return classifyName(in, start, stop, want)
	}
	return found
}

// classifyName covers one name for another, where a few draws would seldom hit the very one.
func classifyName(in *Injector, start, stop int, buggy []string) []string {
	fixed := tokens(in.source[start:stop])
	if len(fixed) != len(buggy) {
		return nil
	}
	i := 0
	for i < len(fixed) && fixed[i] == buggy[i] {
		i++
	}
	if i == len(fixed) || !slices.Equal(fixed[i+1:], buggy[i+1:]) {
		return nil
	}
	right, wrong, rest := strings.Trim(fixed[i], "'"), strings.Trim(buggy[i], "'"), in.source[:start]+in.source[stop:]
	if !isName(right) || !isName(wrong) || !strings.Contains(rest, right) && !infer.IsStandard(right) {
		return nil
	}
	role := "variable"
	if right != fixed[i] {
		role = "string"
	} else if i > 0 && fixed[i-1] == "." {
		role = "property"
	}
	switch {
	case strings.EqualFold(right, wrong) && role != "string":
		return []string{"wrong-case"}
	case isOneTypoApart(right, wrong):
		return []string{"misspelt-" + role}
	case strings.Contains(rest, wrong):
		return []string{"wrong-" + role}
	case role == "variable":
		return []string{"undeclared-name"}
	case role == "property":
		return []string{"misremembered-property"}
	}
	return nil
}

func isOneTypoApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && b == a[1:]+a[:1]
}

func TestCountRealFixes(t *testing.T) {
	if *pairsFile == "" {
		t.Skip("needs -pairs")
	}
	file, err := os.Open(*pairsFile)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	counts, total, matched, random := map[string]float64{}, 0, 0, rand.New(rand.NewPCG(1, 2))
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var pair struct{ Buggy, Fixed, Path string }
		if err := decoder.Decode(&pair); err != nil {
			t.Fatal(err)
		}
		start, stop, text := changedLines(pair.Buggy, pair.Fixed)
		if lineCount(text) > maxLines || lineCount(pair.Fixed[start:stop]) > maxLines {
			continue
		}
		language, _ := slicer.LanguageOf(pair.Path)
		tree, err := language.Parse([]byte(pair.Fixed))
		if err != nil {
			continue
		}
		total++
		found := classify(tree, pair.Buggy, random)
		for _, kind := range found {
			counts[kind] += 1 / float64(len(found))
		}
		if len(found) > 0 {
			matched++
		} else if *showKinds > 0 {
			fmt.Printf("no kind: %q %q\n", strings.TrimSpace(pair.Fixed[start:stop]), strings.TrimSpace(text))
		}
	}
	for _, kind := range kinds() {
		fmt.Printf("%q: {real: %.0f},\n", kind, counts[kind])
	}
	t.Logf("%d of %d changes undo a slip", matched, total)
}

// wantedShare is proportional to the share of draws that a kind should get.
func wantedShare(kind string) float64 {
	w := weights[kind]
	return math.Sqrt(float64(max(w.real, w.floor)))
}

// TestFitWeights scales each kind's weight by its wanted share over its realised one, until the two agree.
func TestFitWeights(t *testing.T) {
	if !*fitWeights {
		t.Skip("needs -fit")
	}
	names, random := kinds(), rand.New(rand.NewPCG(1, 2))
	// masses[file][kind] is the weight of the sites that the rules do not decline, with the kind's own weight left out.
	var masses [][]float64
	for _, tree := range readSources(t) {
		in, mass := newInjector(tree), make([]float64, len(names))
		for p, pattern := range patterns {
			const tries = 6
			sites := in.sites[in.starts[p]:in.starts[p+1]]
			for i := 0; i < tries && len(sites) > 0; i++ {
				if _, ok := in.slipAt(sites[random.IntN(len(sites))], random); ok {
					mass[slices.Index(names, pattern.rule.kind)] += pattern.weight / weights[pattern.rule.kind].draw * math.Sqrt(float64(len(sites))) / tries
				}
			}
		}
		// A file of a few exports would give all its draws to one kind, whatever the weights.
		if len(slices.DeleteFunc(slices.Clone(mass), func(m float64) bool { return m == 0 })) >= 10 {
			masses = append(masses, mass)
		}
	}
	wanted, draw, shares := make([]float64, len(names)), make([]float64, len(names)), make([]float64, len(names))
	for k, kind := range names {
		wanted[k], draw[k] = wantedShare(kind), 1
	}
	normalize(wanted)
	for range 60 {
		clear(shares)
		files := make([]float64, len(names))
		for _, mass := range masses {
			inFile := slices.Clone(mass)
			for k := range inFile {
				inFile[k] *= draw[k]
			}
			normalize(inFile)
			for k, share := range inFile {
				shares[k] += share
				files[k] += score(share > 0)
			}
		}
		for k := range names {
			// A kind takes at most this much of the files that have it, or its few sites would be learned by heart.
			const limit = 0.15
			if shares[k] > 0 {
				draw[k] *= math.Sqrt(min(wanted[k]*float64(len(masses)), limit*files[k]) / shares[k])
			}
		}
	}
	scale := slices.Sorted(slices.Values(draw))[len(draw)/2]
	for k, kind := range names {
		fmt.Printf("%q: {draw: %.3g},\n", kind, draw[k]/scale)
	}
}

func TestMeasureShares(t *testing.T) {
	if !*showShares {
		t.Skip("needs -shares")
	}
	names, random := kinds(), rand.New(rand.NewPCG(1, 2))
	drawn, wanted := make([]float64, len(names)), make([]float64, len(names))
	for _, tree := range readSources(t) {
		in := newInjector(tree)
		for range 50 {
			if slip, ok := in.Draw(random); ok {
				drawn[slices.Index(names, slip.Kind)]++
			}
		}
	}
	for k, kind := range names {
		wanted[k] = wantedShare(kind)
	}
	normalize(drawn)
	normalize(wanted)
	for k, kind := range names {
		fmt.Printf("%-28s %5.2f%% drawn, %5.2f%% wanted\n", kind, 100*drawn[k], 100*wanted[k])
	}
}

func normalize(values []float64) {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	for i := range values {
		values[i] /= max(sum, math.SmallestNonzeroFloat64)
	}
}
