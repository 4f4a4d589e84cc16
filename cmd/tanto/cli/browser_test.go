package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("skipped: %s is not on the PATH", name)
	}
	return path
}

// browser is a tab of headless Chromium, driven by its DevTools protocol over two pipes.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	calls   int
}

func startBrowser(t *testing.T) *browser {
	chromium := program(t, "chromium")
	profile, err := os.MkdirTemp("", "tanto-browser")
	must(t, err)
	theirIn, in, err := os.Pipe()
	must(t, err)
	out, theirOut, err := os.Pipe()
	must(t, err)
	process := exec.Command(chromium, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		process.Args = append(process.Args, "--no-sandbox") // Chromium refuses to start as root without it
	}
	process.ExtraFiles, process.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	must(t, process.Start())
	must(t, theirOut.Close())
	t.Cleanup(func() {
		_, _, _ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL), process.Wait(), os.RemoveAll(profile)
	})
	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", map[string]any{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", map[string]any{"targetId": target, "flatten": true})["sessionId"].(string)
	b.call("Page.enable", map[string]any{})
	return b
}

type browserMessage struct {
	ID            int
	Method        string
	Result, Error map[string]any
}

func (b *browser) await(wanted func(browserMessage) bool) browserMessage {
	for {
		text, err := b.out.ReadString(0)
		must(b.t, err)
		var m browserMessage
		if must(b.t, json.Unmarshal([]byte(text[:len(text)-1]), &m)); m.Error != nil || m.Result["exceptionDetails"] != nil {
			b.t.Fatalf("the browser says %s", text)
		} else if wanted(m) {
			return m
		}
	}
}

func (b *browser) send(method string, parameters map[string]any) {
	b.calls++
	fmt.Fprint(b.in, asJSON(map[string]any{"id": b.calls, "sessionId": b.session, "method": method, "params": parameters}), "\x00")
}

func (b *browser) call(method string, parameters map[string]any) map[string]any {
	b.send(method, parameters)
	return b.await(func(m browserMessage) bool { return m.ID == b.calls }).Result
}

func (b *browser) open(url string) {
	b.send("Page.navigate", map[string]any{"url": url})
	b.await(func(m browserMessage) bool { return m.Method == "Page.loadEventFired" })
}

// want runs a function's body, in which all(selector) lists elements, and compares its result as JSON.
func (b *browser) want(body string, want any) {
	b.t.Helper()
	script := `(async (all) => {` + body + `})((selector) => [...document.querySelectorAll(selector)])`
	got := b.call("Runtime.evaluate", map[string]any{"expression": script, "awaitPromise": true, "returnByValue": true})["result"].(map[string]any)["value"]
	if asJSON(got) != asJSON(want) {
		b.t.Errorf("%s\ngives %s, want %s", body, asJSON(got), asJSON(want))
	}
}

const markup = `<img src=x onerror="document.title=1"><script>document.title=1<\script>`

func TestThePageShowsASliceAndDiffsOfPastedCode(t *testing.T) {
	b, s := startBrowser(t), startServer(t, "--token-file", writeFile(t, "token", "s3cret"))
	b.open(s.url)
	source := "const banner = '🎉 " + markup + "';\nconst other = 2;\nshow(baner, '<b>é</b>');"
	click := func(line int) string {
		return fmt.Sprintf(`all("#lines button")[%d].click();
			while (all("#status")[0].textContent === "Working…") await new Promise((go) => setTimeout(go, 10));`, line-1)
	}
	b.want(`all("#source")[0].select(); all("#source")[0].focus(); return 0`, 0)
	b.call("Input.insertText", map[string]any{"text": source})
	b.want(`return all("#lines button").map((e) => e.textContent).join("\n")`, source)
	b.want(click(3)+`return all("#token-field")[0].hidden`, false)
	b.want(`all("#token")[0].value = "s3cret";`+click(3)+`return [all("article").length, all("article:first-child .code > *").map((e) => e.tagName + e.textContent)]`,
		[]any{5, []string{"DELshow(baner, '<b>é</b>');", "INSshow(banner, '<b>é</b>');"}})
	b.want(`all("article button")[0].click(); return all("#source")[0].value`, strings.Replace(source, "baner", "banner", 1))
	b.want(click(3)+`return all("#lines button").map((e) => e.className)`, []string{"sliced", "", "sliced chosen"})
	b.want(click(1)+`return [document.title, all("main img, main script, main b").length]`, []any{"Tanto", 0})
}

func TestTheReportDrawsRunsSideBySide(t *testing.T) {
	graphs, first, second := tinyData(t), filepath.Join(t.TempDir(), markup), filepath.Join(t.TempDir(), markup)
	succeed(t, trainTiny(graphs, first, "--steps", "20")...)
	succeed(t, trainTiny(graphs, second, "--steps", "1")...)
	page := filepath.Join(t.TempDir(), "report.html")
	succeed(t, "report", first, second, "-o", page)
	b := startBrowser(t)
	b.open("file://" + page)
	b.want(`return [document.title, all("img, script").length, all("tr").slice(1).map((row) => [row.cells[0].textContent.trim(), row.cells[1].textContent])]`,
		[]any{"Training runs", 0, [][]string{{markup, "20"}, {markup + " (2)", "1"}}})
	b.want(`return all("figure").slice(0, 5).map((f) => [f.firstElementChild.textContent, ...[...f.querySelectorAll("polyline")].map((p) => p.points.length)])`,
		[][]any{{"Training loss", 5, 1}, {"Validation loss", 4, 1}, {"Choices right, %", 4, 1}, {"Whole fixes right, %", 4, 1}, {"Samples a second", 5, 1}})
}
