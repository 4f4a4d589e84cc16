package patches

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/position"
)

type object = map[string]any

const rule = "likely-bug"

func text(message string) object { return object{"text": message} }

// SARIF returns a log of version 2.1.0, with a result for each line and its patches as fixes, best first.
// Messages hold no code, since viewers read brackets and braces in them as markup.
func SARIF(suggestions []Suggestion, version string) any {
	results := []object{}
	for _, line := range byLine(suggestions) {
		best, fixes := line[0], []object{}
		for i, s := range line {
			replacement := object{"deletedRegion": s.region(), "insertedContent": text(s.Text)}
			fixes = append(fixes, object{
				"description":     text(fmt.Sprintf("Patch %d, score %.3g", i+1, s.Score)),
				"artifactChanges": []object{{"artifactLocation": s.location(), "replacements": []object{replacement}}},
			})
		}
		results = append(results, object{
			"ruleId": rule, "level": "warning", "rank": min(100*best.Score, 100), "fixes": fixes,
			"message":   text(fmt.Sprintf("Tanto has a patch for line %d, with score %.3g.", best.Line, best.Score)),
			"locations": []object{{"physicalLocation": object{"artifactLocation": best.location(), "region": best.region()}}},
		})
	}
	driver := object{"name": "Tanto", "version": version, "rules": []object{{"id": rule, "shortDescription": text("A line that a learned patch may repair")}}}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": driver}, "columnKind": "utf16CodeUnits", "results": results}},
	}
}

func (s Suggestion) location() object {
	address := url.URL{Path: s.name()}
	if path.IsAbs(address.Path) {
		address.Scheme = "file"
	}
	return object{"uri": address.String()}
}

// region leaves a byte order mark out of the first line's columns.
func (s Suggestion) region() object {
	source := strings.TrimPrefix(string(s.Source), "\uFEFF")
	mark := len(s.Source) - len(source)
	start, end := position.Of(source, max(s.Start-mark, 0)), position.Of(source, max(s.End-mark, 0))
	return object{"startLine": start.Line + 1, "startColumn": start.Character + 1, "endLine": end.Line + 1, "endColumn": end.Character + 1}
}
