package table

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

type example struct {
	cost   uint16
	weight float32
	id     string
	tokens []int32
	words  []string
	last   int64
}

var exampleColumns = []Column[example]{
	Scalar("cost", func(e *example) *uint16 { return &e.cost }),
	Scalar("weight", func(e *example) *float32 { return &e.weight }),
	String("id", func(e *example) *string { return &e.id }),
	List("tokens", func(e *example) *[]int32 { return &e.tokens }),
	Strings("words", func(e *example) *[]string { return &e.words }),
	Scalar("last", func(e *example) *int64 { return &e.last }),
}

// exampleAt has 0 to most-1 tokens.
func exampleAt(row, most int) *example {
	e := &example{cost: uint16(row * 7 % most), weight: float32(row) / 2, id: fmt.Sprint("é", row), last: -int64(row)}
	for i := range int(e.cost) {
		e.tokens = append(e.tokens, int32(row+i))
	}
	e.words = []string{"a", "", e.id}[:row%4]
	return e
}

func (e *example) equal(other *example) bool {
	return e.cost == other.cost && e.weight == other.weight && e.id == other.id && e.last == other.last &&
		slices.Equal(e.tokens, other.tokens) && slices.Equal(e.words, other.words)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeExamples(t testing.TB, rows, most int) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "examples.arrow"))
	must(t, err)
	defer file.Close()
	w, err := NewExampleWriter(file, exampleColumns)
	must(t, err)
	for row := range rows {
		must(t, w.Append(exampleAt(row, most)))
	}
	must(t, w.Close(map[string]string{"hash": "abc"}))
	return file.Name()
}

func TestExamplesReadBack(t *testing.T) {
	for _, rows := range []int{0, 1, 500} {
		const most = 900
		visited := 0
		file, err := OpenExamples(writeExamples(t, rows, most), exampleColumns, func(e *example) {
			if want := exampleAt(visited, most); !e.equal(&example{cost: want.cost, weight: want.weight}) {
				t.Errorf("row %d has the summary %v", visited, e)
			}
			visited++
		})
		must(t, err)
		defer file.Close()
		if file.Len() != rows || visited != rows || fmt.Sprint(file.Metadata) != "map[hash:abc]" {
			t.Fatalf("of %d rows: Len %d, %d visited, metadata %v", rows, file.Len(), visited, file.Metadata)
		}
		var readers sync.WaitGroup
		for seed := range 4 {
			readers.Go(func() {
				var got example
				for _, row := range rand.New(rand.NewPCG(1, uint64(seed))).Perm(rows) {
					if err := file.Read(row, &got); err != nil || !got.equal(exampleAt(row, most)) {
						t.Errorf("row %d reads as %v, %v", row, got.id, err)
					}
				}
			})
		}
		readers.Wait()
		row := 0
		for got, err := range file.All() {
			if err != nil || !got.equal(exampleAt(row, most)) {
				t.Fatalf("in order, row %d is wrong: %v", row, err)
			}
			row++
		}
		if row != rows {
			t.Errorf("All gave %d of %d rows", row, rows)
		}
	}
}

func TestNoDamageChangesAnExample(t *testing.T) {
	const rows, most = 3, 5
	path := writeExamples(t, rows, most)
	whole, err := os.ReadFile(path)
	must(t, err)
	for at := range whole {
		altered := bytes.Clone(whole)
		altered[at] ^= 1 << (at % 8)
		must(t, os.WriteFile(path, altered, 0o600))
		var costs []uint16
		file, err := OpenExamples(path, exampleColumns, func(e *example) { costs = append(costs, e.cost) })
		if err != nil {
			continue
		}
		if !slices.Equal(costs, []uint16{0, 2, 4}) || file.Metadata["hash"] != "abc" {
			t.Errorf("with byte %d altered, the costs are %v and the metadata %v", at, costs, file.Metadata)
		}
		for row := range rows {
			if got := new(example); file.Read(row, got) == nil && !got.equal(exampleAt(row, most)) {
				t.Errorf("with byte %d altered, row %d reads as %v", at, row, got)
			}
		}
		file.Close()
	}
}

func TestExamplesWithOtherColumnsAreRefused(t *testing.T) {
	if _, err := OpenExamples(writeExamples(t, 1, 5), exampleColumns[1:], nil); !errors.Is(err, ErrLayout) {
		t.Errorf("got %v", err)
	}
}

func TestPyArrowReadsExamples(t *testing.T) {
	python := os.Getenv("TANTO_PYTHON")
	if python == "" {
		t.Skip("TANTO_PYTHON is not set")
	}
	const script = `import sys, pyarrow as pa
t = pa.ipc.open_file(sys.argv[1]).read_all()
t.validate(full=True)
print(t.num_rows, sum(t["cost"].to_pylist()), t["words"][499].as_py() == ["a", "", "\xe9499"])`
	total := 0
	for row := range 500 {
		total += int(exampleAt(row, 900).cost)
	}
	out, err := exec.Command(python, "-c", script, writeExamples(t, 500, 900)).CombinedOutput()
	if want := fmt.Sprintln(500, total, "True"); err != nil || string(out) != want {
		t.Errorf("pyarrow printed %s (%v), want %s", out, err, want)
	}
}

// The rows have 4 KB on average.
func BenchmarkReadExample(b *testing.B) {
	file, err := OpenExamples(writeExamples(b, 20_000, 2000), exampleColumns, nil)
	must(b, err)
	defer file.Close()
	var into example
	for b.Loop() {
		must(b, file.Read(rand.IntN(file.Len()), &into))
	}
}
