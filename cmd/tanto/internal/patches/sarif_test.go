package patches

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func TestMessagesSayWhatChangesAndKeepCodeAsText(t *testing.T) {
	for _, tc := range []struct{ old, text, want string }{
		{"<=", "<", `Replace "<=" with "<"`},
		{"", "await ", `Insert "await"`},
		{"  f(a,\r\n    b);\r\n", "", `Delete "f(a, b);"`},
		{"sun } from 'a';\nsun(1) + sun", "sum } from 'a';\nsum(1) + sum", `Replace "sun" with "sum" in 3 places`},
		{"a + b", "b + a", `Replace "a + b" with "b + a"`},
		{"a[0](b)", "{0}", `Replace "a\[0\](b)" with "{{0}}"`},
		{strings.Repeat("é", 500), " ", `Delete "` + strings.Repeat("é", 80) + `…"`},
	} {
		s := Suggestion{Source: []byte(tc.old)}
		s.Patch.Patch, s.Score = data.Patch{End: len(tc.old), Text: tc.text}, 0.5
		if got, want := s.describe(), tc.want+" (score 0.5)."; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
