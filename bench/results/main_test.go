package main

import (
	"bytes"
	"os"
	"testing"
)

func TestThePagesShowTheStoredFigures(t *testing.T) {
	pages, err := render("../..")
	if err != nil || len(pages) != 3 {
		t.Fatalf("got %d pages, %v", len(pages), err)
	}
	for path, want := range pages {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is not what `go run ./bench/results` writes; edit the templates in bench/results, and run that (%v)", path, err)
		}
	}
}
