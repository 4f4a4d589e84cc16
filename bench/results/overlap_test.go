package main

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestOverlapCountsEachBugOnceForEachModelThatFixesIt(t *testing.T) {
	var comparison object
	err := json.Unmarshal([]byte(`{"models": [{}, {}, {}], "overlap": [
		{"models": [0, 2], "top1": 1, "top5": 5},
		{"models": [0], "top1": 9, "top5": 2},
		{"models": [1], "top1": 4, "top5": 0},
		{"models": [2], "top1": 0, "top5": 7},
		{"models": [], "top1": 86, "top5": 86}]}`), &comparison)
	if err != nil {
		t.Fatal(err)
	}
	want := overlap{
		Models: []modelFixes{{All: 7, Alone: 2}, {}, {All: 12, Alone: 7}},
		Sets:   []modelSet{{[]bool{false, false, true}, 7}, {[]bool{true, false, true}, 5}, {[]bool{true, false, false}, 2}},
		Any:    14,
	}
	if got := overlapOf(comparison); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
