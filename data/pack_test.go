package data

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// packable prepares changes of uneven sizes that hardly compress.
func packable(t *testing.T) (folder string) {
	random := rand.New(rand.NewPCG(1, 2))
	pairs := fixes(120, func(_ int, pair *Pair) {
		padding := ""
		for range random.IntN(150) {
			padding += fmt.Sprintf("\n// %x", random.Uint64())
		}
		pair.Buggy, pair.Fixed, pair.Op, pair.Line, pair.ImportedExports = pair.Buggy+padding, pair.Fixed+padding, "NONE", 1, "./a\tb\n"
	})
	_, folder = prepare(t, PrepareOptions{Train: writePairs(t, pairs[:100]...), Valid: writePairs(t, pairs[100:]...), NoGraphs: true})
	return folder
}

func pack(t *testing.T, data string, maxBytes int) (*PackReport, string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "new", "pack")
	report, err := Pack(t.Context(), PackOptions{Data: data, Folder: folder, MaxBytes: maxBytes})
	must(t, err)
	return report, folder
}

func TestPackedChangesReadAsOneTable(t *testing.T) {
	data, stamps := packable(t), map[string]bool{}
	for maxBytes, several := range map[int]bool{6000: true, 9000: true, 30_000: true, DefaultPackBytes: false} {
		report, folder := pack(t, data, maxBytes)
		files := contents(t, folder)
		if report.Train != 100 || report.Valid != 20 || len(report.Files) != len(files) || several != (len(files) > 2) {
			t.Errorf("under %d bytes: got %+v", maxBytes, report)
		}
		for name, content := range files {
			if len(content) >= maxBytes {
				t.Errorf("%s has %d bytes, not under %d", name, len(content), maxBytes)
			}
		}
		for _, split := range splitNames {
			want, _ := allChanges(data, split)
			got, err := allChanges(folder, split)
			if has := split != "test"; !slices.Equal(got, want) || HasChanges(folder, split) != has || errors.Is(err, os.ErrNotExist) == has {
				t.Errorf("%s: got %d of %d changes, %v", split, len(got), len(want), err)
			}
		}
		stamp, err := StampChanges(folder, "train")
		if must(t, err); stamps[stamp] {
			t.Errorf("two packs have the stamp %s", stamp)
		}
		stamps[stamp] = true
	}
	// Files that were derived from an unpacked table store this stamp.
	want, _ := table.Stamp(filepath.Join(data, "train.changes.arrow"))
	if got, err := StampChanges(data, "train"); got != want || err != nil {
		t.Errorf("stamp %q, %v, want %q", got, err, want)
	}
}

func TestADamagedPackIsAnErrorThatNamesTheFile(t *testing.T) {
	data := packable(t)
	report, folder := pack(t, data, 30_000)
	_, other := pack(t, data, 20_000)
	for _, name := range report.Files {
		path := filepath.Join(folder, name)
		content := contents(t, folder)[name]
		for cause, damage := range map[string]func() error{
			"is missing":      func() error { return os.Remove(path) },
			"different packs": func() error { return os.WriteFile(path, []byte(contents(t, other)[name]), 0o666) },
			name + ": ":       func() error { return os.WriteFile(path, []byte(content[:len(content)/2]), 0o666) },
		} {
			must(t, damage())
			_, err := allChanges(folder, "train")
			wantError(t, err, cause)
			wantError(t, err, name)
			if errors.Is(err, os.ErrNotExist) || !HasChanges(folder, "valid") {
				t.Errorf("%v passes for a split without changes", err)
			}
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
}

func TestPackReplacesNothingAndLeavesNothingHalfDone(t *testing.T) {
	data, fresh := packable(t), filepath.Join(t.TempDir(), "pack")
	_, packed := pack(t, data, 0)
	for _, tc := range []struct {
		options PackOptions
		cause   string
	}{
		{PackOptions{Data: data, Folder: data}, "already holds"},
		{PackOptions{Data: data, Folder: packed}, "already holds"},
		{PackOptions{Data: data, Folder: fresh, MaxBytes: 2000}, "raise --max-bytes"},
		{PackOptions{Data: t.TempDir(), Folder: fresh}, "tanto prepare"},
	} {
		_, err := Pack(t.Context(), tc.options)
		if wantError(t, err, tc.cause); fileutil.Exists(fresh) {
			t.Errorf("%v left a folder", err)
		}
	}
	_, err := Prepare(t.Context(), PrepareOptions{Train: writePairs(t, fixes(3, nil)...), Folder: packed, Overwrite: true})
	wantError(t, err, "train-0001.changes.arrow")
}
