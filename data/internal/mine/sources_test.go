package mine

import "testing"

func TestReportsLeaveOutCredentials(t *testing.T) {
	if got := (source{Location: "https://me:token@example.org/a/b"}).redacted(); got != "https://example.org/a/b" {
		t.Errorf("shown as %s", got)
	}
}
