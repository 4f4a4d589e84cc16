// Scanning measures `tanto fix` without a line, for several thresholds:
//
//	go run ./bench/scanning [-model builtin] [-n 300] [-seed 1] PAIRS
//
// It draws whole fixes, not hunks or other commits' changes, and one for each file. Every finding in a fixed
// source is a false alarm, and a bug is found if a finding in the buggy one is its fix.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

var thresholds = []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5}

func main() {
	model := flag.String("model", engine.BuiltIn, "the `model`")
	count := flag.Int("n", 300, "the `number` of fixes to draw")
	seed := flag.Int64("seed", 1, "the `seed` of the sample")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 || *count < 1 {
		flag.Usage()
		os.Exit(2)
	}
	pairs, err := draw(flag.Arg(0), *count, rand.New(rand.NewSource(*seed)))
	if err == nil {
		err = measure(*model, pairs, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// longestSource keeps a few large files from supplying most of the lines.
const longestSource = 8 << 10

func draw(path string, count int, random *rand.Rand) (pairs []data.Pair, err error) {
	seen := map[[2]string]bool{}
	for pair, err := range data.ReadPairs(path) {
		if err != nil {
			return nil, err
		}
		isFix := !strings.Contains(pair.Filter, "hunks") && !strings.Contains(pair.Filter, "any-message")
		if file := [2]string{pair.Repo, cmp.Or(pair.Path, pair.ID)}; isFix && len(pair.Fixed) <= longestSource && !seen[file] {
			pairs, seen[file] = append(pairs, pair), true
		}
	}
	if len(pairs) == 0 {
		return nil, errors.New("no pair is a whole fix of a small file")
	}
	random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	return pairs[:min(count, len(pairs))], nil
}

func measure(path string, pairs []data.Pair, out io.Writer) error {
	device, err := kernels.Open(kernels.Options{Threads: 1})
	if err != nil {
		return err
	}
	defer device.Close()
	model, err := engine.Load(device, path)
	if err != nil {
		return err
	}
	defer model.Close()
	var alarms, hits []engine.Finding
	lines := 0
	for _, pair := range pairs {
		pairAlarms, pairHits, err := scanPair(model, pair)
		if err != nil {
			return fmt.Errorf("%s: %w", pair.ID, err)
		}
		alarms, hits, lines = append(alarms, pairAlarms...), append(hits, pairHits...), lines+strings.Count(pair.Fixed, "\n")
	}
	fmt.Fprintf(out, "%d bugs, %d lines\nthreshold  false alarms  per 1,000 lines  bugs found\n", len(pairs), lines)
	for _, threshold := range thresholds {
		below := func(f engine.Finding) bool { return f.Score < threshold }
		alarms, hits = slices.DeleteFunc(alarms, below), slices.DeleteFunc(hits, below)
		fmt.Fprintf(out, "%9.3f %13d %16.2f %11d\n", threshold, len(alarms), 1000*float64(len(alarms))/float64(lines), len(hits))
	}
	return nil
}

func scanPair(model *engine.Model, pair data.Pair) (alarms, hits []engine.Finding, err error) {
	language, err := pair.SourceLanguage()
	if err != nil {
		return nil, nil, err
	}
	fixed, err := data.ParseSource(language, []byte(pair.Fixed))
	if err != nil {
		return nil, nil, err
	}
	if alarms, err = model.Scan(language, []byte(pair.Fixed), thresholds[0]); err != nil {
		return nil, nil, err
	}
	findings, err := model.Scan(language, []byte(pair.Buggy), thresholds[0])
	best := slices.IndexFunc(findings, func(f engine.Finding) bool {
		patched, err := fixed.Reparse(f.Apply([]byte(pair.Buggy)))
		return err == nil && patched.Fingerprint() == fixed.Fingerprint()
	})
	if best >= 0 {
		hits = findings[best : best+1]
	}
	return alarms, hits, err
}
