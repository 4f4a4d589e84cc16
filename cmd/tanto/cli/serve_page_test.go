package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	codeOnPage = `one("#source").value`
	firstApply = `one(".apply")`
)

// paste replaces the page's code through the clipboard.
func (b *browser) paste(text string) {
	b.run(`navigator.clipboard.writeText(` + asJSON(text) + `)`)
	b.press("Escape", "Ctrl+a", "Ctrl+v")
}

func (b *browser) openFile(path string) {
	input := b.call("Runtime.evaluate", map[string]any{"expression": `document.getElementById("file")`})["result"].(map[string]any)["objectId"]
	b.call("DOM.setFileInputFiles", map[string]any{"objectId": input, "files": []string{path}})
}

func (b *browser) wantCopied(text string) {
	b.t.Helper()
	b.want(`navigator.clipboard.readText()`, text)
}

// lineNumber is an expression for a line's number in the gutter.
func lineNumber(line int) string {
	return fmt.Sprintf(`all("#gutter > div").find((e) => e.textContent === "%d")`, line)
}

func TestThePage(t *testing.T) {
	b, s := startBrowser(t), startServer(t, "--timeout", "1m")
	for _, c := range []struct {
		name string
		test func(*testing.T, *browser)
	}{
		{"scans what is pasted, applies and undoes", pageAppliesAndUndoes},
		{"needs no mouse", pageWorksByKeyboard},
		{"keeps the code after Back and Reload", pageSurvivesNavigation},
		{"keeps line ends and the byte order mark", pageKeepsLineEnds},
		{"marks the change in a long line, and keeps code as text", pageMarksChanges},
		{"names syntax errors and other languages", pageExplainsBadCode},
		{"shows a long file's patches beside the line", pageFitsLongFiles},
		{"stops a large scan for a chosen line", pageStopsALargeScan},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.newTab(t)
			b.open(s.url)
			b.wantText("#status h2", "Patches for line") // of the example
			c.test(t, b)
		})
	}
	t.Run("asks for the token", func(t *testing.T) { pageAsksForTheToken(t, b) })
	t.Run("explains a failing server", func(t *testing.T) { pageExplainsFailures(t, b, s) })
}

func pageAppliesAndUndoes(_ *testing.T, b *browser) {
	example := b.run(codeOnPage)
	// Nothing is selected, and yet the example goes.
	b.run(`navigator.clipboard.writeText(` + asJSON(brokenBasket) + `)`)
	b.press("Ctrl+v")
	b.wantText("#status h2", "Patches for line 13")
	b.wantText("#status", "The chance of a bug here is 9")
	b.want(`texts("#gutter .suspect.chosen")`, []string{"13"})
	b.want(`[3, 4, 9].map((line) => texts("#gutter .sliced").includes(String(line)))`, []bool{true, true, true})
	b.want(`texts("#gutter .sliced").includes("14")`, false)
	b.want(`texts("article:first-child .diff > div")`, []string{
		"12  }", "13 -lines.push(formatPrice(subtotl, currency));", "13 +lines.push(formatPrice(subtotal, currency));", `14  return lines.join('\n');`,
	})
	b.click(firstApply)
	b.want(codeOnPage, basket)
	b.wantText("#status", "Patched line 13.")
	b.press("Ctrl+z")
	b.want(codeOnPage, brokenBasket)
	b.wantText("#status h2", "Patches for line 13")
	b.press("Ctrl+Shift+z")
	b.want(codeOnPage, basket)

	// Typing drops the patches, whose offsets it has moved.
	b.click(lineNumber(6))
	b.wantText("#status h2", "Patches for line 6")
	b.press("Escape", "Ctrl+End", "x")
	b.want(`[all("article").length, `+codeOnPage+`]`, []any{0, basket + "x"})
	for _, want := range []any{basket, brokenBasket, example} {
		b.click(`one("#undo")`)
		b.want(codeOnPage, want)
	}
	b.want(`one("#undo").disabled`, true)
}

func pageWorksByKeyboard(_ *testing.T, b *browser) {
	b.paste(brokenBasket)
	b.wantText("#status h2", "Patches for line 13")
	b.press("Tab", "Tab") // past the suspects
	b.want(`document.activeElement === `+firstApply, true)
	b.press("Escape", "Ctrl+Home", "ArrowDown", "Ctrl+Enter")
	b.wantText("#status", "Line 2 is blank")
	b.press("F8")
	b.wantText("#status h2", "Patches for line 13")
	b.press("Ctrl+Enter")
	b.want(`document.activeElement === `+firstApply, true)
	b.press("Enter")
	b.want(codeOnPage, basket)
	b.want(`document.activeElement.id`, "panel")
}

func pageSurvivesNavigation(_ *testing.T, b *browser) {
	address := b.run(`location.href`).(string)
	b.paste(brokenBasket)
	b.wantText("#status h2", "Patches for line 13")
	b.open(address + "v2")
	history := b.call("Page.getNavigationHistory", map[string]any{})
	previous := history["entries"].([]any)[int(history["currentIndex"].(float64))-1].(map[string]any)
	b.send("Page.navigateToHistoryEntry", map[string]any{"entryId": previous["id"]})
	b.await(func(m browserMessage) bool { return m.Method == "Page.frameNavigated" })
	b.wantText("#status h2", "Patches for line 13")
	b.want(`[texts("#rows > div").join("\n"), `+codeOnPage+`]`, []string{brokenBasket, brokenBasket})
	b.click(firstApply)
	b.want(codeOnPage, basket)

	b.open(address)
	b.want(codeOnPage, basket)
	b.press("Ctrl+z")
	b.want(codeOnPage, brokenBasket)
}

func pageKeepsLineEnds(t *testing.T, b *browser) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	b.paste(crlf(brokenBasket))
	b.wantText("#status h2", "Patches for line 13")
	b.click(firstApply)
	b.press("Escape", "Ctrl+End", "x", "y", "Backspace", "Enter")
	b.click(`one("#copy")`)
	b.wantCopied(crlf(basket + "x\n"))
	b.press("Escape", "Ctrl+Home", "Shift+ArrowDown", "Ctrl+x")
	b.wantCopied(crlf(basket[:strings.Index(basket, "\n")+1]))

	for name, save := range map[string]func(string) string{
		"mixed ends.js":   func(text string) string { return "\uFEFF" + strings.Replace(text, "\n", "\r\n", 12) },
		"no-last-line.ts": func(text string) string { return crlf(text[:strings.LastIndex(text, "}\n\n")+1]) },
	} {
		file, downloads := writeFile(t, name, save(brokenBasket)), t.TempDir()
		b.openFile(file)
		b.wantText("#name", name)
		b.wantText("#status h2", "Patches for line 13")
		b.click(`one("article .copy")`)
		b.wantText("article .copy", "Copied")
		git := exec.Command("git", "apply")
		git.Dir, git.Stdin = filepath.Dir(file), strings.NewReader(b.run(`navigator.clipboard.readText()`).(string))
		if output, err := git.CombinedOutput(); err != nil || readFile(t, file) != save(basket) {
			t.Errorf("the diff makes %s into %q: %s", name, readFile(t, file), output)
		}

		b.click(firstApply)
		b.call("Browser.setDownloadBehavior", map[string]any{"behavior": "allow", "downloadPath": downloads, "eventsEnabled": true})
		b.send("Runtime.evaluate", map[string]any{"expression": `document.getElementById("download").click()`, "userGesture": true})
		b.await(func(m browserMessage) bool {
			return m.Method == "Browser.downloadProgress" && m.Params["state"] == "completed"
		})
		if got := readFile(t, filepath.Join(downloads, name)); got != save(basket) {
			t.Errorf("%s is downloaded as %q", name, got)
		}
	}
	before := b.run(codeOnPage)
	b.openFile(writeFile(t, "latin1.js", "f('caf\xe9');\n"))
	b.wantText("#refusal .error", "latin1.js is not UTF-8")
	b.want(codeOnPage, before)
	// The message outlasts the server's next answer, and goes when the code changes.
	b.click(lineNumber(6))
	b.wantText("#status h2", "Patches for line 6")
	b.wantText("#refusal .error", "latin1.js is not UTF-8")
	b.paste(brokenBasket)
	b.want(`one("#refusal").textContent`, "")
}

func pageMarksChanges(_ *testing.T, b *browser) {
	filler := strings.Repeat("word ", 100)
	source := "const banner = '🎉 " + markup + "';\nshow('é " + filler + "', baner, '<b>" + filler + "</b>');"
	b.paste(source)
	b.click(lineNumber(2))
	b.want(`texts("article:first-child :is(del, ins)")`, []string{"baner", "banner"})
	b.want(`texts("article:first-child .added code").map((text) => [text[0], text.at(-1), text.length < 120])`, [][]any{{"…", "…", true}})
	b.want(`[document.title, all("main :is(img, script, b)").length]`, []any{"Tanto", 0})
	b.click(firstApply)
	b.want(codeOnPage, strings.Replace(source, "baner", "banner", 1))
}

func pageExplainsBadCode(_ *testing.T, b *browser) {
	b.want(`texts("#language option")`, []string{"JavaScript", "TypeScript", "TSX", "Vue", "Svelte", "HTML"})
	b.paste("f(1);\nif (a {\n  g();\n}\n")
	b.wantText("#syntax .error", "Syntax error on line 2")
	b.click(firstApply)
	b.want(`[`+codeOnPage+`, one("#syntax").textContent]`, []string{"f(1);\nif (a) {\n  g();\n}\n", ""})

	b.paste("public class A {\n  int f() { return 1; }\n}\n")
	b.wantText("#syntax .error", "This looks like Java")
	b.paste("def f(a):\n    return a if a else None\nimport os\n")
	b.wantText("#syntax .error", "does not look like JavaScript")
	b.paste(misspeltPages["Cart.vue"])
	b.want(`one("#language").value`, "vue")

	// The user's own choice of language is questioned, and not overruled.
	b.run(`(one("#language").value = "javascript", one("#language").dispatchEvent(new Event("change")))`)
	b.paste("const a: number = 1;\n")
	b.wantText("#syntax .error", "not valid JavaScript, but it is valid TypeScript")
	b.click(`one("#syntax button")`)
	b.want(`[one("#language").value, one("#syntax").textContent]`, []string{"typescript", ""})
}

func pageFitsLongFiles(_ *testing.T, b *browser) {
	b.resize(800, 600)
	b.paste("/*\n" + strings.Repeat("if (nothing) here();\n", 2998) + "*/\n" + brokenBasket)
	b.wantText("#status h2", "Patches for line 3013")
	const inView = `["#gutter .chosen", "article"].map((selector) => one(selector).getBoundingClientRect()).map((box) => box.top > 0 && box.bottom < innerHeight && box.right <= innerWidth)`
	b.want(inView, []bool{true, true})
	b.want(`one("article").getBoundingClientRect().left >= one("#editor").getBoundingClientRect().right`, true)
	// Typing stays quick because only the lines in view are drawn.
	b.want(`all("#rows > div").length < 40`, true)

	// A long file keeps its suspects when it is edited, and is scanned again on request.
	b.press("Escape", "Ctrl+Home", "Enter", "Enter")
	b.wantText("#scan-status", "Edited since the scan")
	b.want(`all("#rows .keyword").length`, 0) // it is all a comment
	b.resize(360, 700)
	b.press("F8")
	b.wantText("#status h2", "Patches for line 3015")
	b.want(inView, []bool{true, true})
	b.want(`document.documentElement.scrollWidth`, 360)

	for scheme, isDark := range map[string]bool{"light": false, "dark": true} {
		b.call("Emulation.setEmulatedMedia", map[string]any{"features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}})
		b.want(`["backgroundColor", "color"].map((name) => getComputedStyle(one("#editor"))[name].match(/\d+/)[0] < 128)`, []bool{isDark, !isDark})
	}
}

func pageStopsALargeScan(_ *testing.T, b *browser) {
	b.paste(strings.Repeat("f(a, b); // "+strings.Repeat("word ", 10)+"\n", 5000))
	b.wantText("#scan-status", "Looking for bugs")
	b.press("Ctrl+Home", "Ctrl+Enter")
	b.wantText("#status h2", "Patches for line 1")
	b.wantText("#scan-status", "The scan was stopped")
}

func pageAsksForTheToken(t *testing.T, b *browser) {
	b.newTab(t)
	b.open(startServer(t, "--timeout", "1m", "--token-file", writeFile(t, "token", "s3cret")).url)
	b.wantText("#failure", "needs its token")
	b.want(`document.activeElement.id`, "token")
	b.call("Input.insertText", map[string]any{"text": "s3cr€t"})
	b.press("Enter")
	b.wantText("#failure .error", "refused that token")
	b.press("Ctrl+a")
	b.call("Input.insertText", map[string]any{"text": "s3cret"})
	b.press("Enter")
	b.wantText("#status h2", "Patches for line")
	b.want(`[one("#sign-in").hidden, one("#failure").textContent]`, []any{true, ""})
}

func pageExplainsFailures(t *testing.T, b *browser, s *served) {
	target, err := url.Parse(s.url)
	must(t, err)
	type fault struct {
		route, words string
		handle       http.HandlerFunc
	}
	var current atomic.Pointer[[]fault]
	current.Store(&[]fault{})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, f := range *current.Load() {
			if r.URL.Path == f.route {
				f.handle(w, r)
				return
			}
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	b.newTab(t)
	b.open(proxy.URL)
	b.wantText("#status h2", "Patches for line")

	for _, f := range []fault{
		{"/v1/check", "status 502, is not Tanto's", answer(http.StatusBadGateway, "<h1>Bad Gateway</h1>")},
		{"/v1/check", "larger than this server takes", answer(http.StatusRequestEntityTooLarge, "")},
		{"/v1/scan", "ran past the server's limit of 60 seconds", answer(http.StatusServiceUnavailable, `{"error": "late", "cause": "timeout"}`)},
		{"/v1/fix", "The server is busy", answer(http.StatusTooManyRequests, `{"error": "full", "cause": "queue_full"}`)},
	} {
		current.Store(&[]fault{f})
		b.paste(brokenBasket)
		b.wantText("#panel", f.words)
		b.want(`all(".busy").length`, 0)
	}

	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	// A server that hangs is given its own time limit, and two seconds more.
	current.Store(&[]fault{
		{route: "/v1/model", handle: answer(http.StatusOK, `{"languages": ["javascript"], "timeout_seconds": 0.1}`)},
		{route: "/v1/check", handle: hang},
		{route: "/v1/fix", handle: hang},
	})
	b.click(`one("#failure button")`)
	b.wantText("#failure .error", "has not answered in 2 seconds")
	b.want(`all(".busy").length`, 0)
	current.Store(&[]fault{})
	b.click(`one("#failure button")`)
	b.wantText("#status h2", "Patches for line 13")

	proxy.Close()
	b.click(lineNumber(6))
	b.wantText("#failure .error", "cannot be reached")
	b.want(codeOnPage, brokenBasket)
}
