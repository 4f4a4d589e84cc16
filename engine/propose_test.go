package engine

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func TestFewVersionsOfALargeSourceAreHeldAtOnce(t *testing.T) {
	for elements, want := range map[int]int{10: maxHeldVersions, maxHeldNodes / 2: 1} {
		source, err := data.ParseSource(slicer.JavaScript, []byte("f();\ng();\nx = ["+strings.Repeat("0,", elements)+"];\n"))
		if err != nil {
			t.Fatal(err)
		}
		taken := 0
		predictions := func(yield func(prediction) bool) {
			for taken = 1; yield(prediction{Patch: data.Patch{End: 1, Text: "h"}}); {
				taken++
			}
		}
		for range (ranking{source: source, line: 1, ahead: 20, search: Search{Raw: true}}).applied(predictions) {
			break
		}
		if taken != want {
			t.Errorf("with %d elements, %d versions are made before the first is used, want %d", elements, taken, want)
		}
	}
}

func TestAnEndedRequestDoesNotReachTheDevice(t *testing.T) {
	m, err := Open(BuiltIn)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, fixErr := m.Suggest(ctx, slicer.JavaScript, []byte("f(a.lenght);"), 1, Search{})
	_, scanErr := m.ScanContext(ctx, slicer.JavaScript, []byte("f(a.lenght);"), 0)
	if batches, _ := m.Batches(); batches > 0 || !errors.Is(fixErr, context.Canceled) || !errors.Is(scanErr, context.Canceled) {
		t.Errorf("%d batches ran; the fix gives %v, and the scan %v", batches, fixErr, scanErr)
	}
}
