package infer

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

var (
	sweep = flag.String("sweep", "", "a folder of working code, for TestRates and BenchmarkLine")
	show  = flag.Bool("show", false, "make TestRates print each clue with its line")
)

func sweptTrees(t testing.TB, visit func(path string, tree *slicer.Tree)) {
	if *sweep == "" {
		t.Skip("needs -sweep")
	}
	err := filepath.WalkDir(*sweep, func(path string, entry fs.DirEntry, err error) error {
		language, known := slicer.LanguageOf(path)
		if err != nil || entry.IsDir() || !known {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if tree, err := language.Parse(source); err == nil {
			visit(path, tree)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// TestRates prints the lines in 1,000 that have each clue, for docs/clues.md.
func TestRates(t *testing.T) {
	var counts [clueCount]int
	files, lines := 0, 0
	sweptTrees(t, func(path string, tree *slicer.Tree) {
		f := New(tree, nil)
		seen := map[[2]int]bool{}
		for n, node := range tree.Nodes {
			line := tree.Line(node.Start)
			for _, clue := range askAll(t, f, n) {
				if key := [2]int{line, int(clue)}; !seen[key] {
					seen[key] = true
					counts[clue]++
					if start, stop, _ := tree.LineSpan(line); *show {
						fmt.Printf("%s\t%s:%d\t%.30q\t%.160s\n", clueNames()[clue], filepath.Base(path), line, tree.Source[node.Start:node.Stop], tree.Source[start:stop])
					}
				}
			}
		}
		files, lines = files+1, lines+tree.Line(len(tree.Source))
	})
	fmt.Printf("%d files, %d lines\n", files, lines)
	for clue, count := range counts {
		fmt.Printf("rate %s %.2f\n", clueNames()[clue], 1000*float64(count)/float64(lines))
	}
}

// BenchmarkLine asks a new File all there is to ask of 100 nodes in the middle of a file of 10 to 14 KB.
func BenchmarkLine(b *testing.B) {
	var trees []*slicer.Tree
	sweptTrees(b, func(_ string, tree *slicer.Tree) {
		if len(tree.Source) > 10<<10 && len(tree.Source) < 14<<10 && len(tree.Nodes) > 200 {
			tree.Declaration(0)
			trees = append(trees, tree)
		}
	})
	var clues []Clue
	for i := 0; b.Loop(); i++ {
		tree := trees[i%len(trees)]
		f := New(tree, nil)
		for n := len(tree.Nodes) / 2; n < len(tree.Nodes)/2+100; n++ {
			f.Type(n)
			f.Expected(n)
			f.Names(n)
			f.Members(n)
			f.Missing(n)
			clues = f.Clues(clues[:0], n)
		}
	}
}
