package bpe

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheCommonestPairsMergeFirst(t *testing.T) {
	lines := slices.Concat(slices.Repeat([][]string{{"low"}}, 5), slices.Repeat([][]string{{"lower"}}, 2),
		slices.Repeat([][]string{{"newest"}}, 6), slices.Repeat([][]string{{"widest"}}, 3), [][]string{{"xy"}})
	v := Learn(slices.Values(lines), bytePieces+4)
	if got := v.texts[bytePieces:]; !slices.Equal(got, []string{"es", "est", "lo", "low"}) {
		t.Errorf("the pieces are %q", got)
	}
	if got := v.Append(nil, []string{"lowest"}); !slices.Equal(got, []int32{bytePieces + 3, bytePieces + 1}) {
		t.Errorf("lowest is %v", got)
	}
	if all := Learn(slices.Values(lines), 1000); all.numbers["widest"] == 0 || all.numbers["xy"] != 0 {
		t.Errorf("without a limit the pieces are %q", all.texts[bytePieces:])
	}
}

func TestAnyTextSurvivesAStoredVocabulary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := make([][]string, 300)
	for i := range lines {
		for range random.IntN(6) {
			lines[i] = append(lines[i], strings.Repeat([]string{"a", "ab", " ", "1", "(é", "\xff"}[random.IntN(6)], random.IntN(40))+"b")
		}
	}
	learned, stored := Learn(slices.Values(lines[:200]), 400), &Vocabulary{}
	if text, err := json.Marshal(learned); err != nil || json.Unmarshal(text, stored) != nil {
		t.Fatalf("%s: %v", text, err)
	}
	for _, words := range lines {
		if pieces := learned.Append(nil, words); stored.Text(pieces) != strings.Join(words, "") || !slices.Equal(pieces, stored.Append(nil, words)) {
			t.Fatalf("%q becomes %q", words, stored.Text(pieces))
		}
	}
	for _, broken := range []string{"[[1,256]]", "[[-1,2]]", "[[1,1],[256,256],[257,257],[258,258],[259,259],[260,260]]"} {
		if json.Unmarshal([]byte(broken), stored) == nil {
			t.Errorf("%s is accepted", broken)
		}
	}
}
