package cli

import (
	"strings"
	"testing"
)

func TestCheckWarnsOfACommandThatAlreadyPasses(t *testing.T) {
	_, file := checkedProject(t)
	for command, want := range map[string]bool{"true": true, "cmp src/basket.js want.js": false} {
		got := tanto("fix", file, "--line", "13", "--top", "1", "--json", "--check", command)
		if strings.Contains(got.stderr, "already passes") != want || len(patchesOf(t, got.stdout)) != 1 {
			t.Errorf("%s gives %+v", command, got)
		}
	}
}

func TestCheckDoesNotPassAPatchForWhatAnEarlierOneBuilt(t *testing.T) {
	_, file := checkedProject(t)
	const command = "if cmp src/basket.js want.js; then mkdir dist; fi; rm -r node_modules/dep && test -d dist"
	for _, copying := range []string{"--check-copy=false", "--check-copy"} {
		if patches := patchesOf(t, succeed(t, "fix", file, "--line", "13", "--json", "--check", command, copying)); len(patches) != 1 {
			t.Errorf("%s keeps %+v, want the right patch alone", copying, patches)
		}
	}
}
