package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
	"github.com/tanto-repair/tanto/slicer"
)

//go:embed diagnostics.cjs
var diagnosticsScript string

// offer is a buggy source, followed by each of its patched versions.
type offer struct {
	Extension string   `json:"extension"`
	Versions  []string `json:"versions"`

	id      string
	patches []engine.Patch
}

// diagnostic is an error by TypeScript's compiler. Its Class is "syntax", "scope" or "type".
type diagnostic struct{ Class, Message string }

var extensions = map[slicer.Language]string{slicer.JavaScript: "jsx", slicer.TypeScript: "ts", slicer.TSX: "tsx"}

func collectOffers(path string, pairs []data.Pair, search engine.Search) (offers []offer, err error) {
	device, err := kernels.Open(kernels.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	defer device.Close()
	model, err := engine.Load(device, path)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	for _, pair := range pairs {
		source, line, err := locate(pair)
		if err != nil || extensions[source.Tree.Language] == "" {
			continue
		}
		patches, err := model.FixSource(source, line, search)
		if errors.Is(err, engine.ErrInput) {
			continue
		} else if err != nil {
			return nil, err
		}
		o := offer{extensions[source.Tree.Language], []string{pair.Buggy}, pair.ID, patches}
		for _, patch := range patches {
			o.Versions = append(o.Versions, string(patch.Apply(source.Tree.Source)))
		}
		offers = append(offers, o)
	}
	return offers, nil
}

// compile returns the errors of each version of each offer.
func compile(offers []offer) (diagnostics [][][]diagnostic, err error) {
	input, err := json.Marshal(offers)
	if err != nil {
		return nil, err
	}
	node := exec.Command("node", "-e", diagnosticsScript)
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err != nil {
		return nil, fmt.Errorf("run TypeScript's compiler, which needs node and `npm install typescript @types/node`: %w", err)
	}
	return diagnostics, json.Unmarshal(output, &diagnostics)
}

// added splits the errors that a patch brings into those that the source lacks, and further copies of ones that it has.
func added(before, after []diagnostic) (fresh, copies []diagnostic) {
	left := map[diagnostic]int{}
	for _, d := range before {
		left[d]++
	}
	for _, d := range after {
		if left[d]--; left[d] < 0 && slices.Contains(before, d) {
			copies = append(copies, d)
		} else if left[d] < 0 {
			fresh = append(fresh, d)
		}
	}
	return fresh, copies
}

func judgeOffered(model string, pairs []data.Pair, search engine.Search, list bool, out io.Writer) error {
	offers, err := collectOffers(model, pairs, search)
	if err != nil {
		return err
	}
	diagnostics, err := compile(offers)
	if err != nil {
		return err
	}
	isType := func(d diagnostic) bool { return d.Class == "type" }
	isScopeOrSyntax := func(d diagnostic) bool { return !isType(d) }
	var patches, broken, repeated, mistyped int
	for i, o := range offers {
		for rank, patch := range o.patches {
			patches++
			fresh, copies := added(diagnostics[i][0], diagnostics[i][rank+1])
			if at := slices.IndexFunc(fresh, isScopeOrSyntax); at >= 0 {
				if broken++; list {
					fmt.Fprintf(out, "%s: %.60q to %q: %s\n", o.id, o.Versions[0][patch.Start:patch.End], patch.Text, fresh[at].Message)
				}
			} else if slices.ContainsFunc(copies, isScopeOrSyntax) {
				repeated++
			}
			if slices.ContainsFunc(fresh, isType) || slices.ContainsFunc(copies, isType) {
				mistyped++
			}
		}
	}
	fmt.Fprintf(out, "Of %d patches for %d lines:\n", patches, len(offers))
	fmt.Fprintf(out, "%6d %5.1f%%  add a scope or syntax error\n", broken, percent(broken, patches))
	fmt.Fprintf(out, "%6d %5.1f%%  only repeat one that the source has, as by using another script's global again\n", repeated, percent(repeated, patches))
	fmt.Fprintf(out, "%6d %5.1f%%  add a type error\n", mistyped, percent(mistyped, patches))
	return nil
}
