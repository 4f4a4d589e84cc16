// Compare measures Tanto against its peers, one process at a time, and writes
// results.md, results.json and results.svg. Run it from the repository's root:
//
//	go run ./bench/compare -python ENV/bin/python [-data DATA]
//
// docs/peers.md describes the peers and the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tanto-repair/tanto/bench"
	"github.com/tanto-repair/tanto/engine"
)

type config struct {
	tanto, peer, model, data, out string
	pythons                       []string
	batches                       []int // rising
	precisions, modes             []string
	nodeBudget                    int
	duration                      time.Duration
	gorgonia                      bool
	// caseFolder is set when the driver calls itself to write a case.
	caseFolder string
}

func parseFlags(flags *flag.FlagSet, arguments []string) (*config, error) {
	c := &config{}
	flags.StringVar(&c.tanto, "tanto", "bin/tanto", "the tanto `binary`")
	flags.Func("python", "a `python` with PyTorch, PyTorch Geometric, pyarrow and safetensors (required); repeat it to time several builds", func(path string) error {
		c.pythons = append(c.pythons, path)
		return nil
	})
	flags.StringVar(&c.peer, "peer", "bench/pytorch/peer.py", "the PyTorch peer's `script`")
	flags.StringVar(&c.model, "model", katana, "the `model`; all but katana need -data")
	flags.StringVar(&c.data, "data", "", "a prepared `folder` of real graphs, to measure besides generated ones")
	flags.StringVar(&c.out, "out", "build/bench", "the `folder` for the results")
	batches := flags.String("batches", "10,64,512", "batch `sizes`; for katana a GPU adds "+strconv.Itoa(gpuBatch)+", and the other models default to their own")
	flags.IntVar(&c.nodeBudget, "node-budget", 0, "most `pieces` in a batch of a model that rewrites lines (default the model's)")
	precisions := flags.String("precisions", "fp32,bf16", "the `precisions` to measure")
	modes := flags.String("modes", strings.Join(allModes, ","), "PyTorch's `modes`; each runs on the devices that have it")
	flags.DurationVar(&c.duration, "time", 2*time.Second, "how long each measurement lasts, after warming up")
	flags.BoolVar(&c.gorgonia, "gorgonia", true, "measure the gorgonia baseline")
	flags.StringVar(&c.caseFolder, "write-case", "", "only write a case for the peers into this `folder`")
	if err := flags.Parse(arguments); err != nil {
		return nil, err
	}
	for field := range strings.SplitSeq(*batches, ",") {
		size, err := strconv.Atoi(field)
		if err != nil || size < 1 {
			return nil, fmt.Errorf("-batches has %q; it must list positive numbers", field)
		}
		c.batches = withBatch(c.batches, size)
	}
	var precisionErr, modeErr error
	c.precisions, precisionErr = subset("precisions", *precisions, []string{"fp32", "bf16"})
	c.modes, modeErr = subset("modes", *modes, allModes)
	modelErr := c.options().Check()
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case modelErr != nil:
		return nil, modelErr
	case c.model != katana && c.data == "":
		return nil, fmt.Errorf("-model %s needs -data", c.model)
	case c.model == katana && c.nodeBudget != 0:
		return nil, errors.New("-node-budget is for the models that rewrite lines")
	case c.duration <= 0:
		return nil, errors.New("-time must be positive")
	case len(c.pythons) == 0 && c.caseFolder == "":
		return nil, errors.New("-python is required; 'make bench' sets one up")
	}
	if c.model != katana {
		c.gorgonia = false
		given := false
		flags.Visit(func(f *flag.Flag) { given = given || f.Name == "batches" })
		if !given {
			c.batches = []int{c.options().Batch}
		}
	}
	return c, errors.Join(precisionErr, modeErr)
}

func (c *config) options() engine.Options {
	options := engine.DefaultOptions(c.model)
	options.NodeBudget = cmp.Or(c.nodeBudget, options.NodeBudget)
	return options
}

func withBatch(batches []int, size int) []int {
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(batches), size))))
}

func subset(name, list string, allowed []string) ([]string, error) {
	chosen := strings.Split(list, ",")
	for _, field := range chosen {
		if !slices.Contains(allowed, field) {
			return nil, fmt.Errorf("-%s has %q; it must list some of %s", name, field, strings.Join(allowed, ", "))
		}
	}
	return chosen, nil
}

func main() {
	log.SetFlags(0)
	c, err := parseFlags(flag.CommandLine, os.Args[1:])
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	if c.caseFolder != "" {
		err = bench.WriteCase(c.caseFolder, c.data, c.options(), c.batches)
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = compare(ctx, c)
		stop()
	}
	if err != nil {
		log.Fatal(err)
	}
}
