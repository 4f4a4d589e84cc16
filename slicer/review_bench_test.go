package slicer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

// BenchmarkCandidate compares what the review costs for one candidate patch with what esbuild's check does.
func BenchmarkCandidate(b *testing.B) {
	paths, _ := filepath.Glob("testdata/acceptance/*.js")
	source := []byte("f(1);\n")
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && slicer.Check([]byte("{\n"+string(text)+"}")) == nil {
			source = append(source, "{\n"+string(text)+"}\n"...)
		}
	}
	tree, err := slicer.Parse(source)
	if err != nil {
		b.Fatal(err)
	}
	for name, judge := range map[string]func(*slicer.Tree){
		"reparse":            func(*slicer.Tree) {},
		"reparse and check":  func(patched *slicer.Tree) { _ = patched.Check() },
		"reparse and review": func(patched *slicer.Tree) { tree.Review(patched) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				patched, _ := tree.Reparse(bytes.Replace(source, []byte("1"), []byte("2"), 1))
				judge(patched)
			}
		})
	}
}
