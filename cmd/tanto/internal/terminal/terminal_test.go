package terminal

import (
	"encoding/json"
	"testing"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"\tgröße 世界 🎉 Ā\r\nb\n":     "\tgröße 世界 🎉 Ā\r\nb\n", // their UTF-8 has bytes from 0x80 to 0x9f
		"caf\xe9 \uFFFD":            "caf\xe9 \uFFFD",
		"a\x1b]52;c;eA==\x07b":      `a\u001b]52;c;eA==\u0007b`,
		"\u009b2J \x9b2J":           `\u009b2J \u009b2J`,
		"shown\rhidden\b\x7f\x00\r": `shown\u000dhidden\u0008\u007f\u0000\u000d`,
	} {
		if got := string(Escape([]byte(text))); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEscapedJSONKeepsItsValue(t *testing.T) {
	const value = "\x1b[0m \\\u009b \x7f"
	var got string
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(Escape(text), &got)
	}
	if err != nil || got != value {
		t.Errorf("got %q (%v)", got, err)
	}
}
