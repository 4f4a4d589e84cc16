package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// axis is a training flag, and the values that a search tries for it.
type axis struct {
	flag   string
	values []string
}

// paperAxes are the settings that the Katana paper tried.
var paperAxes = []axis{{"layers", []string{"2", "3", "4"}}, {"lr", []string{"0.1", "0.01", "0.001"}}, {"dropout", []string{"0", "0.1", "0.2"}}}

const maxGridRuns = 1000

// parseAxes reads the --grid flags. Without any, it takes those of the paper's axes that no other flag has settled.
func parseAxes(texts []string, given *pflag.FlagSet) (axes []axis, err error) {
	if len(texts) == 0 {
		axes = slices.DeleteFunc(slices.Clone(paperAxes), func(a axis) bool { return given.Changed(a.flag) || a.flag == "layers" && given.Changed("init") })
	}
	training, runs := pflag.NewFlagSet("", pflag.ContinueOnError), 1
	addRecipeFlags(training, new(searchDefaults()))
	for _, text := range texts {
		flag, list, _ := strings.Cut(strings.TrimPrefix(text, "--"), "=")
		reader := csv.NewReader(strings.NewReader(list)) // so that a value in double quotes may have commas
		reader.TrimLeadingSpace = true
		values, err := reader.Read()
		runs *= len(values)
		switch {
		case err != nil:
			return nil, usagef("--grid is %q; it must be a flag and its values, such as lr=0.001,0.002", text)
		case training.Lookup(flag) == nil:
			return nil, usagef("--grid names %q, which is no flag that decides what a run computes", flag)
		case given.Changed(flag) || slices.ContainsFunc(axes, func(a axis) bool { return a.flag == flag }):
			return nil, usagef("--%s is given twice; list all its values in one --grid", flag)
		case len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(values):
			return nil, usagef("--grid %s repeats a value", text)
		case runs > maxGridRuns:
			return nil, usagef("the grid has over %d runs", maxGridRuns)
		}
		axes = append(axes, axis{flag, values})
	}
	if len(axes) == 0 {
		return nil, usagef("the flags leave nothing to search; name what to vary with --grid")
	}
	return axes, nil
}

// newGrid settles a run for each combination of values, so that a wrong one is refused before any trains.
func newGrid(texts []string, given *pflag.FlagSet, data, folder string) ([]searchPoint, error) {
	axes, err := parseAxes(texts, given)
	if err != nil {
		return nil, err
	}
	combinations := [][]string{nil}
	for _, a := range axes {
		var longer [][]string
		for _, start := range combinations {
			for _, value := range a.values {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		combinations = longer
	}
	grid := make([]searchPoint, len(combinations))
	for i, values := range combinations {
		point, names := &grid[i], make([]string, len(axes))
		point.Flags = map[string]string{}
		for j, a := range axes {
			point.Flags[a.flag], names[j] = values[j], nameInFolder(a.flag, values[j])
		}
		point.Run = filepath.Join(folder, strings.Join(names, "-"))
		if err := point.settle(given, data); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(point.Run), err)
		}
	}
	return grid, nil
}

// nameInFolder gives lr0.1 for a number, and optimizer=muon for a word.
func nameInFolder(flag, value string) string {
	if strings.IndexAny(value, "0123456789") != 0 {
		flag += "="
	}
	return flag + url.PathEscape(value)
}

// settle makes the run that 'tanto train' would, given the search's flags and the point's.
func (p *searchPoint) settle(given *pflag.FlagSet, data string) (err error) {
	p.run = searchDefaults()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	origin := addRecipeFlags(flags, &p.run)
	flags.VisitAll(func(flag *pflag.Flag) {
		if value, inGrid := p.Flags[flag.Name]; inGrid {
			err = errors.Join(err, flags.Set(flag.Name, value))
		} else if given.Changed(flag.Name) {
			err = errors.Join(err, flags.Set(flag.Name, given.Lookup(flag.Name).Value.String()))
		}
	})
	if err != nil {
		return usageError{err}
	}
	p.run.Folder = p.Run
	err = origin.settle(&p.run, flags, []string{data})
	p.run.Resume = true // only now, so that a flag that was left out takes its default, not the earlier run's value
	return err
}
