package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// misspeltPages each have "lenght" on line 6.
var misspeltPages = map[string]string{
	"Cart.vue": "<template>\n  <p>It's {{ count(items) }}</p>\n</template>\n<script setup lang=\"ts\">\nconst items: string[] = [];\n" +
		"const count = (list: string[]) => items.length + list.lenght;\n</script>\n<style>p { color: red }</style>\n",
	"Cart.svelte": "{#if items}\n  <p on:click={() => count(items) > 0}>It's</p>\n{/if}\n<script lang=\"ts\">\nconst items: string[] = [];\n" +
		"const count = (list: string[]) => items.length + list.lenght;\n</script>\n",
	"cart.html": "<!DOCTYPE html>\r\n<p onclick=\"count(items)\">It's /* `\r\n<script>const items = [];</script>\r\n<script type=importmap>{}</script>\r\n<br>\r\n" +
		"<script>const count = (list) => items.length + list.lenght;</script>\r\n",
}

func spelt(source string) string { return strings.Replace(source, "lenght", "length", 1) }

func TestFixRepairsTheScriptsOfAPage(t *testing.T) {
	for name, source := range misspeltPages {
		folder := writeTree(t, map[string]string{name: source, "about.html": "<p>lenght</p>"})
		file := filepath.Join(folder, name)
		if found := patchesOf(t, succeed(t, "fix", folder, "--threshold", "0", "--top", "1", "--json")); len(found) != 1 || string(found[0].Apply([]byte(source))) != spelt(source) {
			t.Errorf("a scan of %s finds %+v", name, found)
		}
		request := asJSON(map[string]any{"buggy": source, "line": 6, "path": name})
		if got := tantoReading(request, "fix", "--batch", "-", "--top", "1"); !strings.Contains(got.stdout, `"text":"length"`) {
			t.Errorf("a batch with %s gives %+v", name, got)
		}
		if got := succeed(t, "slice", file, "--line", "6"); !strings.Contains(got, "const items") || strings.Contains(got, "<") {
			t.Errorf("the slice of %s is\n%s", name, got)
		}
		refuse(t, 1, "line 2 is not in a <script> block", "fix", file, "--line", "2")
		if succeed(t, "fix", file, "--line", "6", "--write"); readFile(t, file) != spelt(source) {
			t.Errorf("%s became\n%s", name, readFile(t, file))
		}
	}
}

func TestNoPatchChangesTheMarkup(t *testing.T) {
	// The model likes to copy strings, and joining these two would end the block.
	const source = "<b>a</b><script>start('<', '/script>', \"<\\/script>\")</script><i>b</i> <script>\nstop('x') // end</script><p>c</p>\n<script>last()</script>"
	original, err := slicer.HTML.Parse([]byte(source))
	must(t, err)
	for _, line := range []string{"1", "2", "3"} {
		found := patchesOf(t, succeed(t, "fix", writeFile(t, "a.html", source), "--line", line, "--top", "60", "--json"))
		if len(found) == 0 {
			t.Errorf("line %s has no patch", line)
		}
		for _, patch := range found {
			if patched, err := slicer.HTML.Parse(patch.Apply([]byte(source))); err != nil || string(patched.Markup()) != string(original.Markup()) {
				t.Errorf("%+v changes the markup (%v)", patch, err)
			}
		}
	}
	before, err := data.ParseSource(slicer.HTML, []byte(source))
	must(t, err)
	after, err := before.Reparse([]byte(strings.Replace(source, "// end", "// </script> end", 1)))
	must(t, err)
	if before.CheckPatched(after) == nil {
		t.Error("a patch that ends its block early is admitted")
	}
}

func TestLSPReadsAPageByItsLanguage(t *testing.T) {
	document := `"textDocument": ` + asJSON(map[string]string{"uri": "untitled:1", "languageId": "vue", "text": misspeltPages["Cart.vue"]})
	session := framed(
		`"id": 1, "method": "initialize"`, `"method": "textDocument/didOpen", "params": {`+document+`}`,
		`"id": 2, "method": "textDocument/codeAction", "params": {`+document+`, "range": {"start": {"line": 1}}}`,
		`"id": 3, "method": "textDocument/codeAction", "params": {`+document+`, "range": {"start": {"line": 5}}}`,
		`"id": 4, "method": "shutdown"`, `"method": "exit"`,
	)
	got := tantoReading(session, "lsp", "--top", "1")
	if !strings.Contains(got.stdout, `"id":2,"result":[]`) || !strings.Contains(got.stdout, `"end":{"line":5,"character":60}},"newText":"length"`) {
		t.Errorf("the session gives %+v", got)
	}
}

func TestPagesAreMinedPreparedAndScored(t *testing.T) {
	repository := t.TempDir()
	must(t, exec.Command("git", "init", "--initial-branch=main", repository).Run())
	var script strings.Builder
	image := `<img src="data:` + strings.Repeat("A", 5000) + `">`
	for _, change := range []func(string) string{
		func(s string) string { return s },
		spelt,
		func(s string) string { return strings.Replace(spelt(s), "It's", "It is", 1) }, // the markup alone
		func(s string) string { return s },                                             // the markup too
	} {
		script.WriteString("commit refs/heads/main\ncommitter T <t@example.org> 1600000000 +0000\ndata 3\nfix\n")
		for name, source := range misspeltPages {
			fmt.Fprintf(&script, "M 644 inline %s\ndata <<END\n%s%s\nEND\n", name, change(source), image)
		}
	}
	importer := exec.Command("git", "-C", repository, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(script.String())
	must(t, importer.Run())
	pairs := filepath.Join(t.TempDir(), "pairs.jsonl")
	succeed(t, "mine", repository, "-o", pairs, "--lines")
	mined := decodeLines[data.Pair](t, readFile(t, pairs))
	for _, pair := range mined {
		if pair.Line != 6 || pair.Op != "REP_VAL" || "."+pair.Language != filepath.Ext(pair.Path) || pair.Fixed != spelt(pair.Buggy) {
			t.Errorf("mined %s: %s on line %d in %s", pair.ID, pair.Op, pair.Line, pair.Language)
		}
	}
	if scores := evaluate(t, pairs, "builtin"); len(mined) != 3 || scores.Strict.Top1 != 1 {
		t.Errorf("%d pairs score %+v", len(mined), scores.Strict)
	}
	if got := succeed(t, "prepare", "--train", pairs, "-o", filepath.Join(t.TempDir(), "data")); !strings.Contains(got, "2 train") {
		t.Errorf("prepare gives %s", got) // the Vue and the Svelte file have the same script
	}
}
