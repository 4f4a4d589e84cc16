package outfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWritingInPlaceGrowsAndShrinksAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.js")
	if err := Write(path, []byte("first")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a longer text", "short", "equal", ""} {
		err := overwrite(path, []byte(want))
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
