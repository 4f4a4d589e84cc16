package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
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
	target  any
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
	b.call("Browser.grantPermissions", map[string]any{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	b.newTab(t)
	return b
}

// newTab closes the last tab, and opens one with empty session storage.
func (b *browser) newTab(t *testing.T) {
	b.t, b.session = t, ""
	if b.target != nil {
		b.call("Target.closeTarget", map[string]any{"targetId": b.target})
	}
	b.target = b.call("Target.createTarget", map[string]any{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", map[string]any{"targetId": b.target, "flatten": true})["sessionId"].(string)
	b.call("Page.enable", map[string]any{})
	b.call("Runtime.enable", map[string]any{})
	b.call("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": true})
	b.resize(1200, 700)
}

type browserMessage struct {
	ID                    int
	Method                string
	Params, Result, Error map[string]any
}

func (b *browser) await(wanted func(browserMessage) bool) browserMessage {
	for {
		text, err := b.out.ReadString(0)
		must(b.t, err)
		var m browserMessage
		if must(b.t, json.Unmarshal([]byte(text[:len(text)-1]), &m)); m.Error != nil || m.Result["exceptionDetails"] != nil || m.Method == "Runtime.exceptionThrown" {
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

// run evaluates an expression, in which one(selector) and all(selector) find elements and texts(selector) gives their text.
func (b *browser) run(expression string) any {
	script := `{
		const one = (selector) => document.querySelector(selector), all = (selector) => [...document.querySelectorAll(selector)];
		const texts = (selector) => all(selector).map((e) => e.textContent);
		(async () => (` + expression + `))() }`
	return b.call("Runtime.evaluate", map[string]any{"expression": script, "awaitPromise": true, "returnByValue": true})["result"].(map[string]any)["value"]
}

// want waits until an expression has a value, compared as JSON.
func (b *browser) want(expression string, want any) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if got := asJSON(b.run(expression)); got == asJSON(want) {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s\ngives %s, want %s\nThe page says: %.1000s", expression, got, asJSON(want), b.run(`document.body.innerText`))
		}
	}
}

// wantText waits until an element holds some words.
func (b *browser) wantText(selector, words string) {
	b.t.Helper()
	b.want(fmt.Sprintf(`one(%s)?.textContent.includes(%s)`, asJSON(selector), asJSON(words)), true)
}

// press presses keys such as "x", "Enter" and "Ctrl+Shift+z", one after another.
func (b *browser) press(keys ...string) {
	for _, chord := range keys {
		key, modifiers := chord[strings.LastIndex(chord, "+")+1:], 0
		if strings.Contains(chord, "Ctrl+") {
			modifiers |= 2
		}
		if strings.Contains(chord, "Shift+") {
			modifiers |= 8
		}
		code, named := map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowDown": 40, "F8": 119}[key]
		event := map[string]any{"type": "keyDown", "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": code}
		if !named {
			event["windowsVirtualKeyCode"] = strings.ToUpper(key)[0]
		}
		if modifiers == 0 && (!named || key == "Enter") {
			event["text"] = strings.Replace(key, "Enter", "\r", 1)
		}
		b.call("Input.dispatchKeyEvent", event)
		event["type"] = "keyUp"
		b.call("Input.dispatchKeyEvent", event)
	}
}

// click clicks the middle of the element that an expression gives, once there is one.
func (b *browser) click(expression string) {
	b.t.Helper()
	b.want("Boolean("+expression+")", true)
	box := b.run(`(` + expression + `).getBoundingClientRect().toJSON()`).(map[string]any)
	x, y := box["x"].(float64)+box["width"].(float64)/2, box["y"].(float64)+box["height"].(float64)/2
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", map[string]any{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// markup would change the document's title if a page took it for HTML.
const markup = `<img src=x onerror="document.title=1"><script>document.title=1<\script>`
