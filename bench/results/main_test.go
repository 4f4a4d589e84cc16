package main

import (
	"bytes"
	"os"
	"testing"
)

func TestThePageShowsTheStoredFigures(t *testing.T) {
	want, err := render(".")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../" + pagePath); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is not what `go run ./bench/results` writes; edit results.md.tmpl, and run that (%v)", pagePath, err)
	}
}
