package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNeovimAppliesAQuickFixAfterWideCharacters(t *testing.T) {
	const before, unsaved = "const total = 1;\r\nlog('größe 🎉🎉 世界', totl);\r\n", "// 🎉 not saved yet"
	file := writeFile(t, "my file.js", before)
	script := writeFile(t, "client.lua", `
vim.cmd.edit(arg[1])
local client = vim.lsp.get_client_by_id(vim.lsp.start({ name = "tanto", cmd = { arg[2], "lsp" } }))
assert(vim.wait(60000, function() return client.initialized end))
vim.api.nvim_buf_set_lines(0, 0, 0, true, { arg[3] })
vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.ui.select = function(actions, _, choose)
  io.write(#actions, " ", actions[1].action.title)
  choose(actions[1])
  vim.cmd.write()
end
vim.lsp.buf.code_action()
assert(vim.wait(60000, function() return not vim.bo.modified end))`)
	neovim := exec.Command(program(t, "nvim"), "--headless", "--clean", "-l", script, file, os.Args[0], unsaved)
	neovim.Env = append(os.Environ(), "TANTO_TEST_MAIN=1", "XDG_STATE_HOME="+t.TempDir())
	output, err := neovim.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "5 Change “totl” to “total” (Tanto, ") {
		t.Errorf("Neovim printed %s (%v)", output, err)
	}
	if got := readFile(t, file); got != unsaved+"\r\n"+strings.Replace(before, "totl", "total", 1) {
		t.Errorf("the file is %q", got)
	}
}

func frame(content string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(content), content)
}

// framed takes the fields of each message.
func framed(messages ...string) (session string) {
	for _, fields := range messages {
		session += frame(`{"jsonrpc": "2.0", ` + fields + `}`)
	}
	return session
}

const lspInitialize, lspShutdown, lspExit = `"id": "first", "method": "initialize"`, `"id": "last", "method": "shutdown"`, `"method": "exit"`

func lspOpen(text string) string {
	return `"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "file:///a.ts", "text": ` + asJSON(text) + `}}`
}

func lspAction(id, line int, only string) string {
	return fmt.Sprintf(`"id": %d, "method": "textDocument/codeAction", "params": {"textDocument": {"uri": "file:///a.ts"},
		"range": {"start": {"line": %d}}, "context": {"only": [%s]}}`, id, line, only)
}

// wantLSP compares a session's answers, in any order. Each is its ID, and then an error's code, a number of actions, or "ok".
func wantLSP(t *testing.T, session string, status int, want ...string) {
	t.Helper()
	result, got := tantoReading(session, "lsp", "--stdio"), []string{}
	for _, content := range regexp.MustCompile(`Content-Length: \d+\r\n\r\n`).Split(result.stdout, -1)[1:] {
		answer := decodeLines[map[string]any](t, content)[0]
		outcome, hasResult := answer["result"]
		if actions, isList := outcome.([]any); isList {
			outcome = len(actions)
		} else if hasResult {
			outcome = "ok"
		} else {
			outcome = answer["error"].(map[string]any)["code"]
		}
		got = append(got, fmt.Sprint(answer["id"], " ", outcome))
	}
	slices.Sort(got)
	slices.Sort(want)
	if result.status != status || !slices.Equal(got, want) {
		t.Errorf("status %d and %q, want %d and %q\n%s", result.status, got, status, want, result.stderr)
	}
}

func TestLSPHasNoActionsWhereItCannotHelp(t *testing.T) {
	wantLSP(t, framed(
		lspInitialize, lspAction(2, 0, ""), lspOpen("let n: number = f(1);\n\n// note\n"),
		lspAction(3, 1, ""), lspAction(4, 2, ""), lspAction(5, 99, ""), lspAction(6, 0, `"refactor"`), lspAction(7, 0, `"quickfix"`),
		`"id": 8, "method": "textDocument/hover"`, lspShutdown, lspExit,
	), 0, "first ok", "2 0", "3 0", "4 0", "5 0", "6 0", "7 5", "8 -32601", "last ok")
}

func TestLSPAnswersOnlyBetweenInitializeAndShutdown(t *testing.T) {
	wantLSP(t, framed(
		lspAction(1, 0, ""), `"id": 2, "method": "shutdown"`, lspOpen("f(1);"), lspInitialize, lspAction(-3, 0, ""),
		`"id": 4, "method": "initialize"`, lspShutdown, lspAction(5, 0, ""), `"id": 6, "method": "shutdown"`, lspExit, lspAction(7, 0, ""),
	), 0, "1 -32002", "2 -32002", "first ok", "-3 0", "4 -32600", "last ok", "5 -32600", "6 -32600")
	wantLSP(t, framed(lspInitialize, lspExit), 1, "first ok")
	wantLSP(t, framed(lspExit), 1)
}

func TestLSPCancelsRunningAndWaitingRequests(t *testing.T) {
	cancel := func(id string) string { return `"method": "$/cancelRequest", "params": {"id": ` + id + `}` }
	// The long file keeps the first request busy while the rest is read.
	wantLSP(t, framed(
		lspInitialize, lspOpen(strings.Repeat("f(a, b);\n", 30_000)), lspAction(1, 0, ""), lspOpen("f(1);"), lspAction(2, 0, ""), lspAction(3, 0, ""),
		cancel("2"), cancel("2"), cancel("1"), cancel(`"3"`), cancel("99"), lspShutdown, lspExit,
	), 0, "first ok", "1 -32800", "2 -32800", "3 5", "last ok")
}

func TestLSPGoesOnAfterAMalformedMessage(t *testing.T) {
	for malformed, answers := range map[string][]string{
		frame(`{"id": 1, "method"`):              {"<nil> -32700"},
		frame(""):                                {"<nil> -32700"},
		"Content-Length: 5\r\n\r\n{\"id\": 1}":   {"<nil> -32700"},
		"Content-Length: some\r\n\r\n{}":         {"<nil> -32700"},
		"Content-Type: text\r\n\r\n{\"id\": 1}":  {"<nil> -32700"},
		frame(`[]`):                              {"<nil> -32600"},
		frame(`null`):                            {"<nil> -32600"},
		framed(`"id": 1`):                        {"1 -32600"},
		framed(`"id": 1, "method": 2`):           {"1 -32600"},
		framed(`"id": {}, "method": "shutdown"`): {"<nil> -32600"},
		framed(`"id": 1, "result": null`):        nil,
		framed(`"id": 1, "method": "textDocument/codeAction", "params": 7`):     {"1 -32602"},
		framed(`"id": 1, "method": "textDocument/codeAction", "params": {}`):    {"1 -32602"},
		framed(`"method": "textDocument/didChange", "params": 7`):               nil,
		"\r\ncontent-length:22\nContent-Type: a\n\n" + `{"id":1,"method":"$/"}`: {"1 -32601"},
	} {
		session := framed(lspInitialize, lspOpen("f(1);")) + malformed + framed(lspAction(9, 0, ""), lspShutdown, lspExit)
		wantLSP(t, session, 0, append(answers, "first ok", "9 5", "last ok")...)
	}
}
