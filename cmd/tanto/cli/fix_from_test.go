package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFixFromALog(t *testing.T) {
	project := filepath.Dir(writeFile(t, "basket.js", brokenBasket))
	t.Chdir(project)
	must(t, os.WriteFile("main.js", []byte("const basket = require('./basket');\nconsole.log(basket.describeBasket([1], 2));\n"), 0o644))
	must(t, os.WriteFile("basket.test.js", []byte("check(1);\n"), 0o644))
	const stack = "ReferenceError: subtotl is not defined\r\n    at describeBasket (C:\\ci\\basket.js:13:26)\r\n" +
		"    at run (C:\\ci\\main.js:2:20)\r\n    at gone (C:\\ci\\main.js:90:1)\r\n    at C:\\ci\\basket.test.js:1:1\r\n"

	got := tantoReading(stack, "fix", "--from", "-", "--json", "--top", "2")
	var answer struct{ Patches []suggestion }
	must(t, json.Unmarshal([]byte(got.stdout), &answer))
	counts := map[string]int{}
	for _, p := range answer.Patches {
		counts[p.Path]++
	}
	if len(counts) != 2 || counts["basket.js"] != 2 || counts["main.js"] != 2 || !strings.Contains(got.stderr, "Skipped main.js: line 90 is out of range") {
		t.Errorf("a stack gives %+v", got)
	}
	if diff := tantoReading(stack, "fix", "--from", "-", "--format", "diff").stdout; !strings.Contains(diff, "basket.js") || strings.Contains(diff, "main.js") {
		t.Errorf("the diff is not of the innermost frame alone:\n%s", diff)
	}

	refuse(t, 1, "tanto repair", "fix", "--from", writeFile(t, "log", "    at /ci/basket.test.js:1:1\n"))
	refuse(t, 1, "no stack frame", "fix", "--from", writeFile(t, "log", "All is well.\n"))
	refuse(t, 1, "out of range", "fix", "--from", writeFile(t, "log", "main.js(90,1): error TS1: Old.\n"))
	refuse(t, 2, "not a folder", "fix", "main.js", "--from", "log")
	refuse(t, 2, "--from takes no", "fix", "--from", "log", "--line", "1")

	t.Chdir(t.TempDir())
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("basket.js(13,26): error TS2552: Cannot find name 'subtotl'.\r\n")
	must(t, err)
	succeed(t, "fix", project, "--from", writeFile(t, "tsc.log", utf16), "--write")
	if written := readFile(t, project, "basket.js"); written != basket {
		t.Errorf("--write leaves\n%s", written)
	}
}
