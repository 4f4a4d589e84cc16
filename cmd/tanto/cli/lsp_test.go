package cli

import (
	"fmt"
	"os"
	"os/exec"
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

func TestLSPHasNoActionsWhereItCannotHelp(t *testing.T) {
	const document = `"textDocument": {"uri": "file:///a.ts", "text": "let n: number = f(1);\n\n// note\n"}`
	action := func(id, line int, only string) string {
		return fmt.Sprintf(`"id": %d, "method": "textDocument/codeAction", "params": {%s, "range": {"start": {"line": %d}}, "context": {"only": [%s]}}`, id, document, line, only)
	}
	var session strings.Builder
	for _, message := range []string{
		`"id": 1, "method": "initialize"`, action(2, 0, ""), `"method": "textDocument/didOpen", "params": {` + document + `}`,
		action(3, 1, ""), action(4, 2, ""), action(5, 99, ""), action(6, 0, `"refactor"`), action(7, 0, `"quickfix"`),
		`"id": 8, "method": "textDocument/hover"`, `"id": 9, "method": "shutdown"`, `"method": "exit"`,
	} {
		message = `{"jsonrpc": "2.0", ` + message + `}`
		fmt.Fprintf(&session, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	got := tantoReading(session.String(), "lsp", "--stdio")
	if got.status != 0 || strings.Count(got.stdout, `"result":[]`) != 5 || strings.Count(got.stdout, `"newText"`) != 5 || !strings.Contains(got.stdout, "-32601") {
		t.Errorf("the session gives %+v", got)
	}
}
