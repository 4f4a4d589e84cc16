package coconut

import (
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
)

func TestNamesAreCutIntoPartsAndJoinedAgain(t *testing.T) {
	for token, want := range map[string]string{
		"getItem": "get||Item", "XMLHttpRequest": "XML||Http||Request", "MAX_SIZE": "MAX||_||SIZE", "utf8": "utf||8",
		"größeÄndern": "größe||Ändern", "_": "_", "'aString'": "'aString'", "0xFF": "0xFF", "/aB/": "/aB/",
	} {
		pieces := split([]string{token})
		if back, _ := join(pieces); strings.Join(pieces, "|") != want || !slices.Equal(back, []string{token}) {
			t.Errorf("%s is cut into %q, which gives %q", token, pieces, back)
		}
	}
	for _, pieces := range [][]string{{"", "a"}, {"a", ""}, {"a", "", "", "b"}} {
		if tokens, ok := join(pieces); ok {
			t.Errorf("%q has a stray joiner, but gives %q", pieces, tokens)
		}
	}
}

func TestLiteralsArePutBack(t *testing.T) {
	vocabulary := baseline.NewVocabulary(reserved, strings.Fields("( ) , 1 return get set"))
	v := read(vocabulary, baseline.Line{Above: []string{"'far'", "'near'", ""}, Buggy: strings.Fields("getRare ( 'a' , 'b' , 7 )")}, 100)
	for _, tc := range []struct {
		name, written string
		want          []string
	}{
		{"each keeps its place", "return setOther ( 'x' , 'x' , 1 )", []string{"return setRare ( 'a' , 'b' , 1 )"}},
		{"the first stays where one goes", "getOther ( 'x' , 9 )", []string{"getRare ( 'a' , 7 )"}},
		{"a new one takes each value, the nearest first", "getOther ( 'x' , 'x' , 9 , 'x' )", []string{
			"getRare ( 'a' , 'b' , 7 , 'a' )", "getRare ( 'a' , 'b' , 7 , 'b' )", "getRare ( 'a' , 'b' , 7 , 'near' )", "getRare ( 'a' , 'b' , 7 , 'far' )",
		}},
		{"the same classes stand for other values", "getOther ( 'x' , 'x' , 9 )", []string{
			"getRare ( 'a' , 'b' , 7 )", "getRare ( 'b' , 'b' , 7 )", "getRare ( 'near' , 'b' , 7 )", "getRare ( 'far' , 'b' , 7 )",
			"getRare ( 'a' , 'a' , 7 )", "getRare ( 'a' , 'near' , 7 )", "getRare ( 'a' , 'far' , 7 )",
		}},
	} {
		var got []string
		for _, tokens := range v.Decode(v.Encode(strings.Fields(tc.written))) {
			got = append(got, strings.Join(tokens, " "))
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
	if got := read(vocabulary, baseline.Line{Buggy: []string{"1"}}, 100).Decode([]int32{anyString}); got != nil {
		t.Errorf("without a string in the input, a new one becomes %q", got)
	}
}
