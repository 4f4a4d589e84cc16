package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/data"
)

type measurement struct {
	tanto, resultsPath string
	budget             time.Duration
	asJSON             bool
}

// result is what tanto repair made of one bug.
type result struct {
	Name   string  `json:"name"`
	Group  string  `json:"group"`
	Budget float64 `json:"budget"`
	// Passes is set if the first patch passes the tests when it is applied here, and Real if it gives the real fix's tree.
	Passes bool `json:"passes"`
	Real   bool `json:"real"`
	// Rank is the place of the first faulty line among the suspects, from 1, or 0 if it is not among them.
	Rank    int     `json:"rank"`
	Tried   int     `json:"tried"`
	Seconds float64 `json:"seconds"`
	Patch   *patch  `json:"patch,omitempty"`
	// Error is set if the command gave no answer. That counts as a failure.
	Error string `json:"error,omitempty"`
}

type patch struct {
	Path string `json:"path"`
	data.Patch
}

func (m measurement) run(ctx context.Context, tasks []task, out io.Writer) error {
	if len(tasks) == 0 {
		return errors.New("no bug matches")
	}
	file, err := os.OpenFile(m.resultsPath, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	done, err := m.readResults(file)
	if err != nil {
		return err
	}
	var results []result
	for i, t := range tasks {
		r, found := done[t.name]
		if !found {
			if r, err = m.measure(ctx, t); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			if err := json.NewEncoder(file).Encode(r); err != nil {
				return err
			}
			log.Printf("%d of %d, %s: passes %v, real %v, rank %d, %d tried in %.1f s %s", i+1, len(tasks), r.Name, r.Passes, r.Real, r.Rank, r.Tried, r.Seconds, r.Error)
		}
		results = append(results, r)
	}
	if m.asJSON {
		return writeJSON(out, results)
	}
	writeTable(out, results)
	return nil
}

func (m measurement) readResults(file io.Reader) (map[string]result, error) {
	done := map[string]result{}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r result
		if err := decoder.Decode(&r); err != nil {
			return nil, fmt.Errorf("%s: %w", m.resultsPath, err)
		}
		if r.Budget != m.budget.Seconds() {
			return nil, fmt.Errorf("%s has results for a budget of %g s; give another file with -o", m.resultsPath, r.Budget)
		}
		done[r.Name] = r
	}
	return done, nil
}

func (m measurement) measure(ctx context.Context, t task) (result, error) {
	r := result{Name: t.name, Group: t.group, Budget: m.budget.Seconds()}
	tanto, err := exec.LookPath(m.tanto)
	if err == nil {
		tanto, err = filepath.Abs(tanto)
	}
	if err != nil {
		return r, err
	}
	b, err := t.setUp(ctx)
	if b.temporary {
		defer os.RemoveAll(b.folder)
	}
	if err != nil {
		return r, err
	}
	if err := b.verify(ctx); err != nil {
		return r, err
	}
	started := time.Now()
	printed, failure := output(ctx, b.folder, nil, tanto, "repair", "--test", b.test, "--budget", m.budget.String(), "--json")
	r.Seconds = time.Since(started).Seconds()
	var answer struct {
		Patches  []patch
		Tried    int
		Suspects []suspect
	}
	if err := json.Unmarshal(printed, &answer); err != nil {
		r.Error = errors.Join(failure, err).Error()
		return r, ctx.Err()
	}
	first, last := b.lines()
	r.Tried = answer.Tried
	r.Rank = 1 + slices.IndexFunc(answer.Suspects, func(s suspect) bool { return b.isFile(s.Path) && first <= s.Line && s.Line <= last })
	if len(answer.Patches) > 0 {
		r.Patch = &answer.Patches[0]
		r.Passes, r.Real, err = b.judge(ctx, *r.Patch)
	}
	return r, errors.Join(err, ctx.Err())
}

type suspect struct {
	Path string
	Line int
}

func (b bug) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.folder, path)
}

func (b bug) isFile(path string) bool { return b.locate(path) == b.locate(b.file) }

// verify checks that the tests tell the fix from the bug, so that a missing package does not count as a failed repair.
// The runs also fill the runner's caches, as the run that showed a developer the bug would have.
func (b bug) verify(ctx context.Context) error {
	if err := os.WriteFile(b.locate(b.file), b.fixed, 0o644); err != nil {
		return err
	}
	if !b.passes(ctx) {
		return fmt.Errorf("even with the real fix, this fails in %s: %s", b.folder, b.test)
	}
	if err := os.WriteFile(b.locate(b.file), b.buggy, 0o644); err != nil {
		return err
	}
	if b.passes(ctx) {
		return errors.New("the tests pass with the bug in place")
	}
	return nil
}

// judge applies a patch, and runs the tests itself.
func (b bug) judge(ctx context.Context, p patch) (passes, isReal bool, err error) {
	old, err := os.ReadFile(b.locate(p.Path))
	if err != nil {
		return false, false, err
	}
	if b.isFile(p.Path) && !bytes.Equal(old, b.buggy) {
		return false, false, fmt.Errorf("tanto changed %s without --write", p.Path)
	}
	patched := p.Apply(old)
	if err := os.WriteFile(b.locate(p.Path), patched, 0o644); err != nil {
		return false, false, err
	}
	return b.passes(ctx), b.isFile(p.Path) && b.isFixedBy(patched), nil
}
