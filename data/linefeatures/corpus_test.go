package linefeatures

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/digest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prepare writes fixes of one node and of a whole line, anywhere in files that are shorter and longer than a window.
func prepare(t *testing.T, folder string, seed uint64, noGraphs bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for n := range 12 {
		lines := []string{"let v0 = 'größe'"}
		for i := 1; i < 2+n*n; i++ {
			lines = append(lines, fmt.Sprintf("let v%d = read(v%d, %d) // note\n", i, random.IntN(i), random.IntN(1e6)))
		}
		pair, at := data.Pair{ID: fmt.Sprint(n), Buggy: strings.Join(lines, "\n")}, 1+random.IntN(len(lines)-1)
		lines[at] = strings.Replace(lines[at], "read(", []string{"load(", "await files.load(true, "}[n%2], 1)
		pair.Fixed = strings.Join(lines, "\n")
		must(t, json.NewEncoder(&text).Encode(pair))
	}
	pairs := filepath.Join(t.TempDir(), "pairs.jsonl")
	must(t, os.WriteFile(pairs, []byte(text.String()), 0o666))
	_, err := data.Prepare(t.Context(), data.PrepareOptions{Train: []string{pairs}, Folder: folder, NoGraphs: noGraphs, Overwrite: true})
	must(t, err)
}

// wholeFileView encodes every line that counts, and only then cuts the window.
func wholeFileView(t *testing.T, change data.LineChange, pieces *data.Pieces, settings Settings) *View {
	language, _ := change.SourceLanguage()
	tree, err := language.Parse([]byte(change.Buggy))
	must(t, err)
	slice, err := tree.Slice(change.Line)
	must(t, err)
	_, kept := slice.Print()
	var sides [3][]int32 // above, the line, below
	for line := 1; line <= change.Code.Lines(); line++ {
		if words := change.Code.Words(line); len(words) > 0 && (!settings.Slice || slices.Contains(kept, line)) {
			side := &sides[1+max(-1, min(1, line-change.Line))]
			*side = append(pieces.Append(*side, words), EndPiece)
		}
	}
	space := max(0, settings.Window-len(sides[1]))
	above := lastOf(sides[0], max(space/2, space-len(sides[2])))
	want := &View{slices.Concat(above, sides[1], firstOf(sides[2], space-len(above))), len(above), len(above) + len(sides[1]) - 1}
	if got, err := NewView(pieces, settings, change.Code, tree, change.Line); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("with %+v, inference sees %v (%v), want %v", settings, got, err, want)
	}
	return want
}

func TestStoredViewsAreThoseOfTheWholeFile(t *testing.T) {
	// The first is prepared, the second lacks slices, and the third lacks both files, as a released data set does.
	folders := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	var changes []data.LineChange
	for i, folder := range folders {
		if prepare(t, folder, uint64(i), i > 0); i < 2 {
			must(t, Prepare(t.Context(), folder))
		}
		for change, err := range data.LineChanges(data.ReadChanges(folder, "train")) {
			must(t, err)
			changes = append(changes, change)
		}
	}
	corpus, err := Open(folders, true)
	must(t, err)
	defer corpus.Close()
	pieces, err := corpus.LearnPieces(400)
	must(t, err)
	for settings, featurisedAgain := range map[Settings]int{{50, 0, false}: 0, {50, 61, false}: 0, {50, 500, false}: 0, {50, 500, true}: 2, {50, 900, false}: 3} {
		train, _, err := corpus.Splits(pieces, settings)
		must(t, err)
		if train.Len() != 36 || len(train.temporary) != featurisedAgain {
			t.Fatalf("%+v gives %d changes, and featurises %d folders again", settings, train.Len(), len(train.temporary))
		}
		for i, change := range changes {
			got, err := train.Example(i)
			must(t, err)
			view := wholeFileView(t, change, pieces, settings)
			if want := (Example{change.ID, view.Line(), pieces.Append(nil, change.New), view}); !reflect.DeepEqual(got, want) {
				t.Fatalf("with %+v, change %d is %v, want %v", settings, i, got, want)
			}
			line, err := train.Line(i)
			must(t, err)
			want := NewLine(change.Code, change.Line, settings.Window)
			if !settings.Slice && !slices.EqualFunc([][]string{line.Above, line.Buggy, line.Below, line.Fixed}, [][]string{want.Above, want.Buggy, want.Below, change.New}, slices.Equal) {
				t.Fatalf("with %+v, training reads the words %q, and inference %q", settings, line, want)
			}
		}
		must(t, train.Close())
	}
}

func TestStaleFilesAreNotUsedAndDamagedOnesAreRefused(t *testing.T) {
	folder := t.TempDir()
	hash := func() string {
		corpus, err := Open([]string{folder}, true)
		must(t, err)
		defer corpus.Close()
		again := digest.New() // as for several folders
		if err := corpus.train[0].addTo(again, true); err != nil || again.Hash() != corpus.Hash() {
			t.Fatalf("the stored hash is %s, but the changes give %s (%v)", corpus.Hash(), again.Hash(), err)
		}
		return corpus.Hash()
	}
	prepare(t, folder, 1, true)
	must(t, Prepare(t.Context(), folder))
	first := hash()
	prepare(t, folder, 2, true)
	withStaleFiles := hash()
	must(t, Prepare(t.Context(), folder))
	if withStaleFiles == first || withStaleFiles != hash() {
		t.Errorf("the hashes are %s, then %s with stale files, and %s with new ones", first, withStaleFiles, hash())
	}

	path := filepath.Join(folder, "train"+windowsSuffix)
	content, err := os.ReadFile(path)
	must(t, err)
	content[len(content)/2]++
	must(t, os.WriteFile(path, content, 0o666))
	corpus, err := Open([]string{folder}, true)
	must(t, err)
	defer corpus.Close()
	train, _, err := corpus.Splits(data.LearnPieces(slices.Values([][]string{}), 256), Settings{MaxLine: 50, Window: 60})
	must(t, err)
	if _, err := train.Example(0); err == nil || !strings.Contains(err.Error(), path+": the file is damaged") {
		t.Errorf("an altered byte gives %v", err)
	}
}
