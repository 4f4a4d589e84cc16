// Harm measures the checks on patches, from both sides:
//
//	go run ./bench/harm [-model builtin] [-n 500] [-seed 1] [-raw] [-list] PAIRS
//	go run ./bench/harm -fixes [-n 500] [-seed 1] [-list] PAIRS
//
// The first asks TypeScript's compiler which of the offered patches add an error. It needs node, and
// the packages typescript and @types/node in the working folder's node_modules or on NODE_PATH.
// The second counts the true fixes that the checks would refuse, for each reason. Both print JSON.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"math/rand"
	"os"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func main() {
	model := flag.String("model", engine.BuiltIn, "the `model`")
	count := flag.Int("n", 500, "the `number` of pairs to draw")
	seed := flag.Int64("seed", 1, "the `seed` of the sample")
	raw := flag.Bool("raw", false, "judge the model's patches without the checks")
	fixes := flag.Bool("fixes", false, "count the true fixes that the checks refuse")
	list := flag.Bool("list", false, "list each patch with a syntax or scope error, or each refused fix, on standard error")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 || *count < 1 {
		flag.Usage()
		os.Exit(2)
	}
	pairs, err := draw(flag.Arg(0), *count, rand.New(rand.NewSource(*seed)))
	listing := io.Discard
	if *list {
		listing = os.Stderr
	}
	var counts any
	if err == nil && *fixes {
		counts = countRefused(pairs, listing)
	} else if err == nil {
		counts, err = measureHarm(*model, pairs, engine.Search{Raw: *raw}, listing)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(counts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// draw takes a uniform sample, and holds no more than that in memory.
func draw(path string, count int, random *rand.Rand) (pairs []data.Pair, err error) {
	read := 0
	for pair, err := range data.ReadPairs(path) {
		if err != nil {
			return nil, err
		}
		if read++; len(pairs) < count {
			pairs = append(pairs, pair)
		} else if place := random.Intn(read); place < count {
			pairs[place] = pair
		}
	}
	if len(pairs) == 0 {
		return nil, errors.New("there are no pairs")
	}
	return pairs, nil
}

// locate parses a pair's buggy source, and finds its line.
func locate(pair data.Pair) (source *data.Source, line int, err error) {
	language, err := pair.SourceLanguage()
	if err != nil {
		return nil, 0, err
	}
	if line, err = pair.BuggyLine(); err != nil {
		return nil, 0, err
	}
	if source, err = data.ParseSource(language, []byte(pair.Buggy)); err == nil {
		source.Exports = pair.Exports()
	}
	return source, line, err
}
