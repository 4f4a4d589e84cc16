package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// redirected returns a process whose working folder, command line and environment lead to the copy.
// The environment matters under 'npm run', which puts the project's node_modules/.bin on the PATH, and in git's hooks.
func (m *mirror) redirected(line string, environment []string) (*process, error) {
	p := &process{Folder: m.base + m.workingFolder}
	names := slices.Clone(m.trees)
	for _, alias := range m.aliasesIn(append(environment, line)) {
		if err := m.linkAlias(alias); err != nil {
			return nil, err
		}
		names = append(names, alias)
	}
	if !m.holds(m.workingFolder) {
		if err := m.linkWorkingFolder(); err != nil {
			return nil, err
		}
	}
	p.Line = m.redirect(line, names)
	for _, variable := range environment {
		p.environment = append(p.environment, m.redirect(variable, names))
	}
	return p, nil
}

// redirect puts the copy's base before each path in a text that is one of the names, or lies under one.
// What TempDir made has no copy, so its paths stay.
func (m *mirror) redirect(text string, names []string) string {
	continuesName := func(at int) bool { return at >= 0 && at < len(text) && strings.IndexByte(separators, text[at]) < 0 }
	var result strings.Builder
	temporary := filepath.Join(filepath.Dir(filepath.Dir(m.base)), scratchPrefix)
	for i := range len(text) {
		startsPath := text[i] == '/' && (!continuesName(i-1) || strings.HasSuffix(text[:i], "file://"))
		if startsPath && !strings.HasPrefix(text[i:], temporary) && slices.ContainsFunc(names, func(name string) bool {
			end := i + len(name)
			return strings.HasPrefix(text[i:], name) && (!continuesName(end) || text[end] == '/')
		}) {
			result.WriteString(m.base)
		}
		result.WriteByte(text[i])
	}
	return result.String()
}

// separators can stand next to a path in a command line or a variable.
const separators = " \t\n'\"`=:;,&|<>()[]{}"

// absolutePath matches a path within a command line or a variable: up to a quote or colon, or up to the end of a word.
var absolutePath = []*regexp.Regexp{regexp.MustCompile(`/[^'":]+`), regexp.MustCompile(`/[^'":\s;&|<>()]+`)}

// aliasesIn finds the other names by which some texts reach the project: paths through a link that is outside it.
func (m *mirror) aliasesIn(texts []string) (aliases []string) {
	for _, pattern := range absolutePath {
		for _, path := range pattern.FindAllString(strings.Join(texts, ":"), -1) {
			shortest := ""
			for at := range upwards(path) {
				if exists(at) && m.holds(resolve(at)) {
					shortest = at
				}
			}
			if shortest != "" && !m.holds(shortest) && !slices.Contains(aliases, shortest) {
				aliases = append(aliases, shortest)
			}
		}
	}
	return aliases
}

// linkAlias makes base+alias lead to the copy of what the alias leads to.
func (m *mirror) linkAlias(alias string) error {
	if err := os.MkdirAll(filepath.Dir(m.base+alias), 0o700); err != nil {
		return err
	}
	return unlessPresent(os.Symlink(m.base+resolve(alias), m.base+alias))
}

// linkWorkingFolder stands in for a working folder outside the project, with a link to each of its entries.
func (m *mirror) linkWorkingFolder() error {
	entries, _ := os.ReadDir(m.workingFolder) // a folder can be entered without being readable
	err := os.MkdirAll(m.base+m.workingFolder, 0o700)
	for _, entry := range entries {
		path := filepath.Join(m.workingFolder, entry.Name())
		err = errors.Join(err, unlessPresent(os.Symlink(m.inCopy(resolve(path)), m.base+path)))
	}
	return err
}

func unlessPresent(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
