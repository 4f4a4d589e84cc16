package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"
)

// functionFiles have one archive for each split. In it, a file named KIND/NAME holds a function, in which «a→b» marks the
// bug a and its fix b. After a line of three dashes come the arguments of its tests, one call to a line.
//
//go:embed functions/*.txtar
var functionFiles embed.FS

var bugMark = regexp.MustCompile(`«([^→]*)→([^»]*)»`)

type function struct{ kind, name, buggy, fixed, calls string }

func functions(split string) (all []function) {
	archive, err := functionFiles.ReadFile("functions/" + split + ".txtar")
	if err != nil {
		panic(err)
	}
	for _, file := range txtar.Parse(archive).Files {
		kind, name, _ := strings.Cut(file.Name, "/")
		source, calls, _ := strings.Cut(string(file.Data), "---\n")
		source += "\nmodule.exports = { " + name + " };\n"
		all = append(all, function{kind, name, bugMark.ReplaceAllString(source, "$1"), bugMark.ReplaceAllString(source, "$2"), calls})
	}
	return all
}

func functionTasks(split string) (tasks []task) {
	for _, f := range functions(split) {
		tasks = append(tasks, task{name: f.name, group: f.kind, setUp: f.setUp})
	}
	return tasks
}

// setUp makes a project whose test is a plain script, which stops at its first failed assertion.
func (f function) setUp(ctx context.Context) (b bug, err error) {
	b = bug{file: f.name + ".js", test: "node test.js", buggy: []byte(f.buggy), fixed: []byte(f.fixed), temporary: true}
	if b.folder, err = os.MkdirTemp("", "repair-"); err != nil {
		return b, err
	}
	assertions, err := output(ctx, b.folder, []byte(f.fixed+f.assertionPrinter()), "node", "-")
	if err != nil {
		return b, err
	}
	test := fmt.Sprintf("const assert = require('assert');\nconst { %s } = require('./%s');\n\n%s", f.name, b.file, assertions)
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(b.folder, name), []byte(content), 0o644)
	}
	return b, errors.Join(write(b.file, f.buggy), write("test.js", test), write("package.json", "{}\n"))
}

// assertionPrinter is a script that writes the tests, with what the fixed function returns as their expected values.
func (f function) assertionPrinter() (script string) {
	for arguments := range strings.Lines(f.calls) {
		call := f.name + "(" + strings.TrimSpace(arguments) + ")"
		script += fmt.Sprintf("console.log('assert.deepStrictEqual(' + %q + ', ' + require('util').inspect(%s, { depth: 9, breakLength: Infinity, compact: true }) + ');');\n", call, call)
	}
	return script
}
