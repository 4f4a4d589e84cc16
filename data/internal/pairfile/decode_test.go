package pairfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestALineCutWithinAnEscapeIsBroken(t *testing.T) {
	const line = `{"buggy": "a", "fixed": "\n", "\u0069\n": 1, "x\ud83d\ude00\\": 2}`
	for end := 1; end < len(line); end++ {
		if decode([]byte(line[:end])).Err == nil {
			t.Errorf("%s passed", line[:end])
		}
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	const pair = `{"buggy": "a", "fixed": "b"}`
	var zipped bytes.Buffer
	zipper := NewGzipWriter(&zipped)
	if _, err := zipper.Write([]byte(pair)); err != nil || zipper.Close() != nil {
		t.Fatal("cannot compress")
	}
	for input, want := range map[string]string{
		pair + "\r" + pair:                "several objects on one line",
		pair + pair:                       "several objects on one line",
		pair + ",":                        "broken JSON at byte 29",
		zipped.String()[:zipped.Len()-12]: "the file is cut short",
	} {
		var got error
		for record, err := range Records(strings.NewReader(input)) {
			got = cmp.Or(got, err, record.Err)
		}
		if got == nil || !strings.Contains(got.Error(), want) {
			t.Errorf("%q gives %v, want %q", input, got, want)
		}
	}
}

func TestDamagedLinesDecodeAsTheStandardLibraryHasThem(t *testing.T) {
	const line = `{"id": 1, "x": [{"a": "\\"}, -1e3], "buggy": "é\n\"\u00e9\ud83d\ude00\/", "fixed": "\ud83d\\", "line": null}`
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range 30_000 {
		damaged := []byte(line)
		for range 1 + random.IntN(2) {
			at, from := 1+random.IntN(len(damaged)-1), random.IntN(len(line))
			damaged = slices.Replace(damaged, at, min(len(damaged), at+random.IntN(4)), []byte(line[from:from+random.IntN(2)])...)
		}
		if random.IntN(10) == 0 {
			damaged = damaged[:1+random.IntN(len(damaged))]
		}
		var want struct{ Buggy, Fixed string }
		got := decode(damaged)
		if err := got.Err; err == nil && json.Unmarshal(damaged, &want) == nil {
			if valid++; got.Buggy != want.Buggy || got.Fixed != want.Fixed {
				t.Fatalf("%s: got %+q, want %+q", damaged, []string{got.Buggy, got.Fixed}, want)
			}
		} else if err == nil && !json.Valid(damaged) {
			t.Fatalf("%s is broken, but passed", damaged)
		} else if err != nil && json.Valid(damaged) && strings.Contains(err.Error(), "broken") {
			t.Fatalf("%s is valid, but: %v", damaged, err)
		}
	}
	if valid < 1000 {
		t.Errorf("only %d lines stayed valid", valid)
	}
}
