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

func newOffer(pair data.Pair, language slicer.Language, patches []engine.Patch) offer {
	o := offer{extensions[language], []string{pair.Buggy}, pair.ID, patches}
	for _, patch := range patches {
		o.Versions = append(o.Versions, string(patch.Apply([]byte(pair.Buggy))))
	}
	return o
}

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
		offers = append(offers, newOffer(pair, source.Tree.Language, patches))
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

// harm counts patches by the errors that they add.
type harm struct {
	Lines         int `json:"lines"`
	Patches       int `json:"patches"`
	ScopeOrSyntax int `json:"scope_or_syntax"`
	// Repeated counts those that only repeat such an error, as by using another script's global again.
	Repeated int `json:"repeated"`
	Type     int `json:"type"`
}

func measureHarm(model string, pairs []data.Pair, search engine.Search, listing io.Writer) (harm, error) {
	offers, err := collectOffers(model, pairs, search)
	if err != nil {
		return harm{}, err
	}
	return countHarm(offers, listing)
}

func countHarm(offers []offer, listing io.Writer) (harm, error) {
	diagnostics, err := compile(offers)
	if err != nil {
		return harm{}, err
	}
	isType := func(d diagnostic) bool { return d.Class == "type" }
	isScopeOrSyntax := func(d diagnostic) bool { return !isType(d) }
	counts := harm{Lines: len(offers)}
	for i, o := range offers {
		for rank, patch := range o.patches {
			counts.Patches++
			fresh, copies := added(diagnostics[i][0], diagnostics[i][rank+1])
			if at := slices.IndexFunc(fresh, isScopeOrSyntax); at >= 0 {
				counts.ScopeOrSyntax++
				fmt.Fprintf(listing, "%s: %.60q to %q: %s\n", o.id, o.Versions[0][patch.Start:patch.End], patch.Text, fresh[at].Message)
			} else if slices.ContainsFunc(copies, isScopeOrSyntax) {
				counts.Repeated++
			}
			if slices.ContainsFunc(fresh, isType) || slices.ContainsFunc(copies, isType) {
				counts.Type++
			}
		}
	}
	return counts, nil
}
