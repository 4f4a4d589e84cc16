package engine

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func TestEncodableKeepsTheEffectOfAPatch(t *testing.T) {
	for _, tc := range []struct{ source, text, want string }{
		{"'caf\xe9 noir \xe0'", "'caf\xe9 blanc \xe0'", "blanc"},
		{"'\uFFFD a'", "'\uFFFD b'", "b"},
		{"'cafe'", "'café'", "'café'"},
		{"'cafe' + '\xe9'", "'caf\xe9'", "refused"},
		{"'cafe' + '\xe9'", "'café'", "refused"}, // it would mix two encodings
		{"'cafe'", "'caf\uFFFD'", "refused"},
	} {
		source := []byte(tc.source)
		patch := data.Patch{End: strings.Index(tc.source[1:], "'") + 2, Text: tc.text}
		got, ok := encodable(patch, source)
		if ok != (tc.want != "refused") || ok && (got.Text != tc.want || string(got.Apply(source)) != string(patch.Apply(source))) {
			t.Errorf("%q in %q gives %+v, %v; want %s", tc.text, tc.source, got, ok, tc.want)
		}
	}
}
