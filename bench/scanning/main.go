// Scanning measures `tanto fix` without a line, for several thresholds, and prints JSON:
//
//	go run ./bench/scanning [-model builtin] [-n 300] [-seed 1] PAIRS
//
// It draws whole fixes, not hunks or other commits' changes, and one for each file. Every finding in a fixed
// source is a false alarm, and a bug is found if a finding in the buggy one is its fix.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"os"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

var thresholds = []float64{0.002, 0.005, 0.01, 0.02, 0.1, 0.5}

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
	var found result
	if err == nil {
		found, err = measure(*model, pairs)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(found)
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

type result struct {
	Bugs int `json:"bugs"`
	// Lines are those of the fixed sources.
	Lines      int      `json:"lines"`
	Thresholds []counts `json:"thresholds"`
}

type counts struct {
	Threshold   float64 `json:"threshold"`
	FalseAlarms int     `json:"false_alarms"`
	Found       int     `json:"found"`
}

func measure(path string, pairs []data.Pair) (result, error) {
	device, err := kernels.Open(kernels.Options{Threads: 1})
	if err != nil {
		return result{}, err
	}
	defer device.Close()
	model, err := engine.Load(device, path)
	if err != nil {
		return result{}, err
	}
	defer model.Close()
	var alarms, hits []engine.Finding
	r := result{Bugs: len(pairs)}
	for _, pair := range pairs {
		pairAlarms, pairHits, err := scanPair(model, pair)
		if err != nil {
			return result{}, fmt.Errorf("%s: %w", pair.ID, err)
		}
		alarms, hits = append(alarms, pairAlarms...), append(hits, pairHits...)
		r.Lines += strings.Count(pair.Fixed, "\n")
	}
	for _, threshold := range thresholds {
		below := func(f engine.Finding) bool { return f.Score < threshold }
		alarms, hits = slices.DeleteFunc(alarms, below), slices.DeleteFunc(hits, below)
		r.Thresholds = append(r.Thresholds, counts{threshold, len(alarms), len(hits)})
	}
	return r, nil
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
