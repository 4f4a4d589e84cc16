package cli

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

// keepsReleased fails for each line of a stored list that is no longer true.
func keepsReleased(t *testing.T, list string, current []string) {
	for line := range strings.Lines(readFile(t, "testdata", "released", list)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) {
			t.Errorf("%q was released, and is now missing or different", line)
		}
	}
}

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	var current []string
	for _, build := range commands {
		command := build()
		current = append(current, command.Name())
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			current = append(current, fmt.Sprintf("%s --%s %s", command.Name(), flag.Name, flag.Value.Type()))
			if flag.Shorthand != "" {
				current = append(current, fmt.Sprintf("%s -%s is --%s", command.Name(), flag.Shorthand, flag.Name))
			}
		})
	}
	keepsReleased(t, "commands.txt", current)
}

// The release's programs could compare these, and use them as the keys of maps.
var _ = map[struct {
	engine.Cost
	engine.Options
	engine.Outcome
	engine.Step
	slicer.Node
}]bool{}

// In the release these were aliases of internal types, whose fields and methods apidiff does not compare.
func TestReleasedMembersOfAliasesRemain(t *testing.T) {
	var current []string
	for name, value := range map[string]any{
		"data.Analysis": data.Analysis{}, "data.ContextTally": data.ContextTally{}, "data.Pieces": data.Pieces{},
		"engine.Data": engine.Data{}, "engine.Cost": engine.Cost{}, "engine.Input": engine.Input{}, "engine.Output": engine.Output{},
		"engine.Report": engine.Report{}, "engine.Options": engine.Options{}, "engine.Recipe": engine.Recipe{},
		"engine.Outcome": engine.Outcome{}, "engine.Run": engine.Run{}, "engine.Step": engine.Step{},
		"kernels.Call": kernels.Call{}, "slicer.Node": *new(slicer.Node),
	} {
		current = append(current, members(name, reflect.TypeOf(value))...)
	}
	keepsReleased(t, "aliases.txt", current)
}

// qualifier matches the package in a type's name, which may change when the type moves.
var qualifier = regexp.MustCompile(`\w+\.(\w)`)

// members lists a type's exported methods and fields, and those of our types that its fields hold.
func members(name string, of reflect.Type) (lines []string) {
	add := func(member string, memberType reflect.Type, tag reflect.StructTag) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, member, qualifier.ReplaceAllString(memberType.String(), "$1"), tag)))
	}
	for method, bound := range reflect.New(of).Methods() {
		add(method.Name, bound.Type(), "")
	}
	if of.Kind() != reflect.Struct {
		return lines
	}
	for field := range of.Fields() {
		if !field.IsExported() {
			continue
		}
		add(field.Name, field.Type, field.Tag)
		held := field.Type
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, held.Kind()) {
			held = held.Elem()
		}
		if strings.HasPrefix(held.PkgPath(), "github.com/tanto-repair/") && held != of {
			lines = append(lines, members(name+"."+field.Name, held)...)
		}
	}
	return lines
}
