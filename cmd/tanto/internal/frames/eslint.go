package frames

import (
	"encoding/json"
	"regexp"
	"strings"
)

var reportStart = regexp.MustCompile(`\[\s*\{\s*"filePath"`)

// eslintReport reads the output of eslint --format json, which may have npm's own lines around it.
// Its paths are as ESLint wrote them.
func eslintReport(output string) (locations []Location) {
	start := reportStart.FindStringIndex(output)
	if start == nil {
		return nil
	}
	var files []struct {
		FilePath string
		Messages []struct {
			Line, Column int
			Message      string
		}
	}
	if json.NewDecoder(strings.NewReader(output[start[0]:])).Decode(&files) != nil {
		return nil
	}
	for _, file := range files {
		for _, m := range file.Messages {
			locations = append(locations, Location{Path: file.FilePath, Line: m.Line, Column: m.Column, Kind: Diagnostic, Message: m.Message})
		}
	}
	return locations
}
