// Package sample makes synthetic training pairs by injecting one-node bugs
// into a few dozen correct modules.
//
// The bugs are far more regular than real ones. They show that training and
// repair work from end to end, and say nothing of accuracy on real code.
package sample

import (
	"cmp"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/txtar"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

//go:embed modules.txtar
var modules []byte

// Bug is a module with one injected fault. Its JSON is a line of a pairs file.
type Bug struct {
	ID        string `json:"id"`
	Synthetic bool   `json:"synthetic"`
	Pattern   string `json:"pattern"`
	// Repo is the module, so that splitting the pairs again keeps modules apart.
	Repo  string `json:"repo"`
	Line  int    `json:"line"`
	Buggy string `json:"buggy"`
	Fixed string `json:"fixed"`
	Split string `json:"-"`
}

// Bugs returns the same bugs for the same seed, module by module.
func Bugs(seed uint64) ([]Bug, error) {
	files := txtar.Parse(modules).Files
	bugs := make([][]Bug, len(files))
	var group errgroup.Group
	for i, file := range files {
		group.Go(func() (err error) {
			bugs[i], err = bugsOf(file, rand.New(rand.NewPCG(seed, uint64(i))))
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(bugs...), err
}

func bugsOf(file txtar.File, random *rand.Rand) ([]Bug, error) {
	tree, err := edit.Parse(slicer.JavaScript, file.Data)
	if err := cmp.Or(err, slicer.Check(file.Data)); err != nil {
		return nil, fmt.Errorf("sample module %s: %w", file.Name, err)
	}
	m, repo, fixed := module{tree, random}, "synthetic/"+path.Base(file.Name), string(file.Data)
	var bugs []Bug
	for n := 1; n < len(tree.Nodes); n++ {
		for _, pattern := range patterns {
			fault := pattern.inject(m, n)
			if fault.Op == edit.None || random.Float64() >= pattern.share {
				continue
			}
			if buggy, line := m.inject(fault); line > 0 {
				bugs = append(bugs, Bug{
					ID: fmt.Sprintf("%s/%s-%d", repo, pattern.name, n), Synthetic: true, Pattern: pattern.name,
					Repo: repo, Line: line, Buggy: string(buggy), Fixed: fixed, Split: path.Dir(file.Name),
				})
			}
		}
	}
	return bugs, nil
}

type module struct {
	edit.Tree
	random *rand.Rand
}

// inject applies a fault. The line is 0 unless the result is a valid program
// that one edit repairs.
func (m module) inject(fault edit.Edit) (buggy []byte, line int) {
	patch, err := m.Patch(fault)
	if err != nil {
		return nil, 0
	}
	buggy = patch.Apply(m.Source)
	tree, err := edit.Parse(slicer.JavaScript, buggy)
	if err != nil || slicer.Check(buggy) != nil {
		return nil, 0
	}
	if change := edit.Diff(tree, m.Tree, 0); change.Op != edit.None {
		return buggy, change.Line
	}
	return nil, 0
}
