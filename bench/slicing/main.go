// Slicing measures the size, validity and cost of the slices of real code:
//
//	go run ./bench/slicing [-n 5000] [-seed 1] FOLDER...
//	go run ./bench/slicing [-n 5000] [-seed 1] PAIRS...
//
// From folders it draws as many lines from each source file. From pairs files
// it draws one-node fixes, and slices from their buggy lines.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
	"syscall"
	"time"

	"github.com/tanto-repair/tanto/data"
)

func main() {
	count := flag.Int("n", 5000, "the `number` of lines or pairs to draw")
	seed := flag.Int64("seed", 1, "the `seed` of the sample")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 || *count < 1 {
		flag.Usage()
		os.Exit(2)
	}
	samples, err := draw(flag.Args(), *count, rand.New(rand.NewSource(*seed)))
	if err == nil {
		err = measure(samples, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(samples []sample, out io.Writer) error {
	var tally data.ContextTally
	var spent time.Duration
	invalid, bytes := 0, 0
	for _, s := range samples {
		// Each slice pays for its own parse and analysis, as in prepare.
		start := processorTime()
		tree, err := s.language.Parse(s.source)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		slice, err := tree.Slice(s.line)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		spent, bytes = spent+processorTime()-start, bytes+len(s.source)
		source, _ := slice.Print()
		if err := s.language.Check([]byte(source)); err != nil {
			invalid++
			fmt.Fprintf(out, "%s, line %d: %v\n", s.name, s.line, err)
		}
		if err := tally.Add(tree, s.line, slice); err != nil {
			return err
		}
	}
	count := len(samples)
	if count == 0 {
		return errors.New("found no valid source to slice")
	}
	_, err := fmt.Fprintf(out, "%v%d slices do not parse: %.2f%% do.\nParsing and slicing take %.2f ms of processor time, for %.1f KB on average.\n",
		tally.Summary(), invalid, 100*float64(count-invalid)/float64(count), 1000*spent.Seconds()/float64(count), float64(bytes)/1000/float64(count))
	return err
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
