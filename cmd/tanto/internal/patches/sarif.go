package patches

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/position"
)

type object = map[string]any

const (
	rule   = "likely-bug"
	rootID = "%SRCROOT%"
)

func text(message string) object { return object{"text": message} }

// SARIF returns a log of version 2.1.0, with a result for each line and its patches as fixes, best first.
// Paths start from the repository's root, where code scanning services look for them, or else from the working folder.
func SARIF(suggestions []Suggestion, version string) any {
	results, root := []object{}, cmp.Or(repositoryOf(filesOf(suggestions)), resolve("."))
	for _, line := range byLine(suggestions) {
		best, fixes := line[0], []object{}
		for _, s := range line {
			replacement := object{"deletedRegion": s.region(), "insertedContent": text(s.Text)}
			fixes = append(fixes, object{
				"description":     text(s.describe()),
				"artifactChanges": []object{{"artifactLocation": s.location(root), "replacements": []object{replacement}}},
			})
		}
		results = append(results, object{
			"ruleId": rule, "level": "warning", "rank": min(100*best.Score, 100), "fixes": fixes,
			"message":   text(best.describe()),
			"locations": []object{{"physicalLocation": object{"artifactLocation": best.location(root), "region": best.region()}}},
		})
	}
	driver := object{"name": "Tanto", "version": version, "rules": []object{{"id": rule, "shortDescription": text("A line that a learned patch may repair")}}}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": driver}, "columnKind": "utf16CodeUnits", "results": results,
			"originalUriBaseIds": object{rootID: object{"uri": strings.TrimSuffix(fileURL(root), "/") + "/"}},
		}},
	}
}

func (s Suggestion) location(root string) object {
	file := resolve(s.Path)
	if name, inside := relative(root, file); inside {
		return object{"uri": (&url.URL{Path: name}).String(), "uriBaseId": rootID}
	}
	return object{"uri": fileURL(file)}
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// describe says what a patch changes.
func (s Suggestion) describe() string {
	old := string(s.Source[s.Start:s.End])
	change := fmt.Sprintf("Replace %s with %s", excerpt(old), excerpt(s.Text))
	if strings.TrimSpace(old) == "" {
		change = "Insert " + excerpt(s.Text)
	} else if strings.TrimSpace(s.Text) == "" {
		change = "Delete " + excerpt(old)
	} else if from, to, places := Renaming(old, s.Text); places > 1 {
		change = fmt.Sprintf("Replace %s with %s in %d places", excerpt(from), excerpt(to), places)
	}
	return fmt.Sprintf("%s (score %.3g).", change, s.Score)
}

// escapeMessage keeps code from being read as SARIF's links, [text](target), or placeholders, {0}.
var escapeMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// excerpt quotes code for a message: on one line, and cut short if it is long.
func excerpt(code string) string {
	const maxRunes = 80
	runes := []rune(strings.Join(strings.Fields(code), " "))
	if len(runes) > maxRunes {
		runes = append(runes[:maxRunes], '…')
	}
	// U+FFFD stands for bytes that are not UTF-8. In a fix's description it would look like part of the fix.
	return `"` + escapeMessage.Replace(strings.ReplaceAll(string(runes), "\uFFFD", "?")) + `"`
}

// region leaves a byte order mark out of the first line's columns.
func (s Suggestion) region() object {
	source := strings.TrimPrefix(string(s.Source), "\uFEFF")
	mark := len(s.Source) - len(source)
	start, end := position.Of(source, max(s.Start-mark, 0)), position.Of(source, max(s.End-mark, 0))
	return object{"startLine": start.Line + 1, "startColumn": start.Character + 1, "endLine": end.Line + 1, "endColumn": end.Character + 1}
}
